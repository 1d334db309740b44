import { steers } from '../../config/index.ts';
import { type Document, documentOf, withinTime } from '../../content/document/index.ts';
import { type PageRecord, requestName } from '../../model/index.ts';
import type { FoundLink, Step } from '../../pipeline/index.ts';
import { FieldPicker } from './fields.ts';
import { LinkFinder } from './links.ts';
import { RulePage } from './page.ts';
import { type FieldValues, isMarkup, type RuleMatch, type RuleSet, readersOf, stampOf } from './rule-set.ts';

/** What rules add to a page's record. */
export type Picked = Pick<PageRecord, 'fields' | 'unreadValues'>;

/** Where two rules name one field, the earlier rule's counts. */
function merge(each: readonly FieldValues[]): FieldValues {
  const all = new Map<string, unknown>();
  for (const [name, value] of each.flatMap(Object.entries)) if (!all.has(name)) all.set(name, value);
  return Object.fromEntries(all);
}

/** Each rule's own values, and what they come to in the record. That is a copy, so it keeps no page in memory. */
function pick(matches: readonly RuleMatch[], page: RulePage): { values: FieldValues[]; picked: Picked } {
  const picker = new FieldPicker(page);
  const values = matches.map(({ rule, parts }) => ({ ...parts, ...picker.pick(rule.fields ?? {}) }));
  const fields = merge(values);
  const { unreadValues } = picker;
  const picked = {
    ...(Object.keys(fields).length > 0 && { fields }),
    ...(unreadValues.length > 0 && { unreadValues }),
  };
  return { values, picked: structuredClone(picked) };
}

export const pickFrom = (matches: readonly RuleMatch[], document: Document, mediaType: string | null): Picked =>
  withinTime(() => pick(matches, new RulePage(document, isMarkup(mediaType))).picked);

/** Picks a page's fields and its rules' links. In a crawl that rules steer, its other links are refused. */
export function applyRules(ruleSet: RuleSet, isSteered: boolean, warn: (message: string) => void): Step {
  let hasWarned = false;
  return ({ entry, response, content, record, links }) => {
    if (!response || !content) return undefined;
    const { url, depth, paging, kind } = entry;
    const matches = ruleSet.matches(url, paging);
    // A feed's entries are followed unless one of its own rules says where to go.
    const keepsEntries = !matches.some(({ rule }) => steers(rule));
    const isKept = (link: FoundLink): boolean => link.carries?.kind === 'asset' || (keepsEntries && !!link.isInSitemap);
    const others = (taken: readonly FoundLink[]): FoundLink[] => {
      const names = new Set(taken.map((link) => requestName({ url: link.url, post: link.carries?.post })));
      const rest = links.filter((link) => !names.has(link.url));
      return isSteered
        ? rest.map((link) => (isKept(link) ? link : { ...link, refusal: { reason: 'unmatched' } }))
        : rest;
    };
    if (matches.length === 0 && kind === 'seed' && isSteered && !hasWarned) {
      hasWarned = true;
      warn(`No rule matches the seed ${url}, so it leads nowhere. Add a rule for it, or give --unmatched follow.`);
    }
    const { contentType = null } = record;
    const readers = readersOf(matches, { status: response.status, contentType });
    if (readers.length === 0) return { links: others([]) };
    const page = new RulePage(documentOf(url, content, response.headers), isMarkup(contentType));
    return withinTime(() => {
      const { values, picked } = pick(readers, page);
      const finder = new LinkFinder(page, response.headers.get('link'));
      const taken = readers.flatMap((match, at) => finder.linksOf(match, values[at] ?? {}, depth, ruleSet));
      const ruled = { stamp: stampOf(readers), ...(paging && { paging }) };
      return {
        links: [...taken, ...others(taken)],
        record: { ruled, ...picked, ...(finder.isCut && { linksCut: true }) },
      };
    });
  };
}
