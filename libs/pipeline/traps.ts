import type { Settings } from '../config/index.ts';
import { isHtml } from '../content/index.ts';
import { compilePatterns } from '../scope/index.ts';
import {
  Examiner,
  type FetchedPage,
  type MarkLookup,
  SpotChecks,
  TrapLearner,
  TrapLedger,
} from '../scope/traps/index.ts';
import type { Extension, Step } from './extension.ts';
import type { Turn } from './turn.ts';
import type { FoundLink, Visit } from './visit.ts';

/** A larger body is compared by its digest. */
const MAX_TEXT_BYTES = 2 * 1024 * 1024;

/** After rendering, the content is the DOM. What rules and plug-ins picked out counts as content too. */
function textOf({ entry, content, record }: Visit): string {
  if (record.location) return record.location === entry.via ? 'a redirect back' : record.location;
  const { contentType = null, digest, fields } = record;
  const isText = isHtml(contentType) || contentType?.startsWith('text/');
  if (!content || !isText || content.length > MAX_TEXT_BYTES) return digest ?? entry.url;
  const text = content.toString(/^utf-8$/i.test(record.charset ?? 'utf-8') ? 'utf8' : 'latin1');
  return fields ? `${text}<p>${JSON.stringify(fields)}` : text;
}

/** An error is no evidence either way, so a run of broken links hides no page. Nor is a page that was met before. */
function isEvidence({ entry, kind, response, outcome }: Visit): boolean {
  if (entry.revisit) return false;
  const isPage = kind === 'page' && entry.kind !== 'asset' && entry.kind !== 'check' && !entry.post && !entry.isRefetch;
  return isPage && response !== undefined && response.status < 400 && (outcome?.outcome ?? 'fetched') === 'fetched';
}

const isAction = ({ refusal }: FoundLink): boolean => refusal?.reason === 'action' || refusal?.reason === 'logout';

/** Their tokens differ at each request, and would make every page look new. */
const withoutActions = (links: readonly FoundLink[]): readonly FoundLink[] =>
  links.some(isAction) ? links.filter((link) => !isAction(link)) : links;

const doubted = (link: FoundLink): FoundLink => ({ ...link, carries: { ...link.carries, standing: 'doubted' } });

/** Puts these extensions between one that holds back suspects and one that learns from the finished visit. */
export function withTrapLearning(
  extensions: readonly Extension[],
  { traps, notTrap }: Settings,
  lookUpAt: (host: string) => MarkLookup,
): readonly Extension[] {
  if (traps === 'off') return extensions;
  const firstOverruling = compilePatterns(notTrap);
  const spotChecks = new SpotChecks();
  const learnerOf = ({ lease, result }: Turn): TrapLearner => {
    result.trapLearner ??= new TrapLearner(
      new TrapLedger(lease.traps),
      new Examiner(lookUpAt(lease.host)),
      spotChecks,
      Date.now,
    );
    return result.trapLearner;
  };

  const holdBack: Step = ({ entry }, turn) => {
    if (entry.revisit || firstOverruling(entry.url) !== undefined) return undefined;
    const decision = learnerOf(turn).decide(entry);
    if (decision.action !== 'skip')
      return decision.action === 'fetch' ? undefined : { outcome: { outcome: 'postponed' } };
    const { group, detail } = decision;
    return { outcome: { outcome: 'skipped', reason: 'trap', detail }, record: { link: { trapGroup: group } } };
  };

  const learn: Step = async (visit, turn) => {
    if (!isEvidence(visit)) return undefined;
    const { entry, links, record } = visit;
    const page: FetchedPage = {
      url: entry.url,
      canonical: record.canonical,
      links: record.location ? [] : withoutActions(links),
      text: () => textOf(visit),
    };
    const isInDoubt = await learnerOf(turn).observe(entry, page);
    return isInDoubt && { links: links.map((link) => (isInDoubt(link) ? doubted(link) : link)) };
  };

  return [{ prefetch: [holdBack] }, ...extensions, { postprocess: [learn] }];
}
