/** What visits teach of a page, as pure functions. Workers log it, and the schedule plans by it. */
import type { ChangeHistory, DueVisit, VisitState } from '../../model/index.ts';

/** What is left of the earlier intervals after each visit, so that a page whose habits change is learned anew. */
const FADE = 0.97;
/** Two changes in a row say more of today than a long quiet before them. */
const FADE_OF_QUIET = 0.5;

const NO_HISTORY: ChangeHistory = { changes: 0, changedMs: 0, unchangedMs: 0 };

/** Before the first revisit, all that is known is when the version was fetched. */
function stateBefore({ version, state }: DueVisit): VisitState {
  const fetchedAt = Date.parse(version.fetchedAt ?? '') || Date.now();
  return state ?? { at: fetchedAt, found: 'unchanged', confirmedAt: fetchedAt, history: NO_HISTORY };
}

function historyAfter({ history, found, confirmedAt }: VisitState, hasChanged: boolean, at: number): ChangeHistory {
  const ms = Math.max(1, at - confirmedAt);
  const fadeOfQuiet = hasChanged && found === 'changed' ? FADE_OF_QUIET : FADE;
  return {
    changes: Number((history.changes * FADE + Number(hasChanged)).toFixed(3)),
    changedMs: Math.round(history.changedMs * FADE + (hasChanged ? ms : 0)),
    unchangedMs: Math.round(history.unchangedMs * fadeOfQuiet + (hasChanged ? 0 : ms)),
  };
}

/** After a visit that showed whether the page has changed. */
export function settledState(
  due: DueVisit,
  at: number,
  seen: Pick<VisitState, 'hash' | 'conditions'> & { readonly found: 'changed' | 'unchanged' },
): VisitState {
  return { at, ...seen, confirmedAt: at, history: historyAfter(stateBefore(due), seen.found === 'changed', at) };
}

/** After a visit that did not. Trouble between two equal answers does not keep the second from confirming the first. */
export function unsettledState(
  due: DueVisit,
  at: number,
  found: 'unconfirmed' | 'trouble',
  detail: string,
): VisitState {
  const before = stateBefore(due);
  const suspicion = found === 'unconfirmed' ? detail : before.suspicion;
  return { ...before, at, found, detail, suspicion, misses: (before.misses ?? 0) + 1 };
}

/**
 * The mean time between a page's changes, by maximum likelihood for changes that come at random. One imagined changed
 * interval and one unchanged, each `imaginedMs` long, keep it finite. The changed intervals count as of equal length,
 * which gives the estimate a closed form.
 */
export function meanGapOf(history: ChangeHistory | undefined, imaginedMs: number): number {
  const { changes, changedMs, unchangedMs } = history ?? NO_HISTORY;
  const allChangedMs = changedMs + imaginedMs;
  return allChangedMs / (changes + 1) / Math.log1p(allChangedMs / (unchangedMs + imaginedMs));
}
