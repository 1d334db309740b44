// Decides what a revisit found. Only a new version is logged as a page; all else leaves the latest one as it is.
import { isNotFound, isSuccess, type PageRecord, shortDetail } from '../../model/index.ts';
import { settledState, unsettledState } from '../../recrawl/history/index.ts';
import { conditionsOf } from '../../storage/index.ts';
import { changed, type Visit } from '../visit.ts';
import { compareContent } from './content.ts';
import type { Answered, Revisited, RevisitVerdict } from './revisit.ts';
import { isLoginUrl } from './stand-ins.ts';

const isPage = (version: PageRecord): boolean => isSuccess(version) && !version.location;

const trouble = (detail: string): RevisitVerdict => ({ found: 'trouble', detail });

/** The second such answer in a row makes a version. */
function onceConfirmed({ due }: Answered, detail: string, change: 'changed' | 'gone'): RevisitVerdict {
  if (due.state?.suspicion !== detail) return { found: 'unconfirmed', detail };
  return { found: 'changed', change: isPage(due.version) ? change : undefined };
}

/** Outages and login walls redirect for the time being, so only a permanent redirect takes a page's place. */
function judgeRedirect(answered: Answered, location: string): RevisitVerdict {
  const { version } = answered.due;
  if (location === version.location) return { found: 'unchanged' };
  const detail = `a redirect to ${location}`;
  const isPermanent = answered.response.status === 301 || answered.response.status === 308;
  if (isLoginUrl(location) || !(isPermanent || version.location)) return trouble(detail);
  return onceConfirmed(answered, detail, 'changed');
}

async function verdictOf(answered: Answered): Promise<RevisitVerdict> {
  const { visit, response, due } = answered;
  const { version, state } = due;
  const { location, rendered, renderCut } = visit.record;
  if (location) return judgeRedirect(answered, location);
  if (visit.unchanged && !rendered && isPage(version)) return { found: 'unchanged', hash: state?.hash };
  if (isNotFound(response)) {
    return isNotFound(version) ? { found: 'unchanged' } : onceConfirmed(answered, 'not found', 'gone');
  }
  if (!isSuccess(response)) {
    return response.status === version.status ? { found: 'unchanged' } : trouble(`HTTP ${response.status}`);
  }
  if (response.truncated && response.truncated !== 'length') return trouble('the body was cut short');
  if (renderCut && !version.renderCut) return trouble('it was rendered only in part');
  return compareContent(answered, isPage(version));
}

/** A 304 may leave out a validator that still holds. */
function conditionsAfter({ visit, response, due, earlier }: Answered): Readonly<Record<string, string>> {
  const held = visit.unchanged?.profile === 'server-not-modified' ? (due.state?.conditions ?? earlier?.conditions) : {};
  return { ...held, ...conditionsOf([response]) };
}

function withVerdict(answered: Answered, verdict: RevisitVerdict): Visit {
  const { visit, response, due, earlier } = answered;
  if ('detail' in verdict) {
    const visited = unsettledState(due, response.startedAt, verdict.found, verdict.detail);
    const record = { visited, detail: shortDetail(verdict.detail) };
    return changed(visit, { kind: 'visit', links: [], unchanged: undefined, record });
  }
  const { found, hash, change, isStoredAnyway } = verdict;
  const visited = settledState(due, response.startedAt, { found, hash, conditions: conditionsAfter(answered) });
  const isListed = change && visit.kind === 'page' && visit.entry.kind !== 'asset';
  if (found === 'changed' || isStoredAnyway)
    return changed(visit, { record: { visited, ...(isListed && { change }) } });
  // What is around a page's content may lead to new pages, though the content is the same.
  const mayLeadOn = visit.kind === 'page' && isPage(due.version);
  return changed(visit, {
    kind: 'visit',
    links: mayLeadOn ? visit.links : [],
    unchanged: visit.unchanged ?? (earlier && { earlier, profile: 'same-content' }),
    record: { visited },
  });
}

/** A revisit that failed or was skipped is left as it is: its turn logs it as trouble. */
export async function judgeRevisit(revisited: Revisited): Promise<Visit> {
  const { visit } = revisited;
  const { response, outcome } = visit;
  if (!response || (outcome && outcome.outcome !== 'fetched')) return visit;
  const answered = { ...revisited, response };
  return withVerdict(answered, await verdictOf(answered));
}
