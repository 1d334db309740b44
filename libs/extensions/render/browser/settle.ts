// When a page is done.
import { UserError } from '../../../base/index.ts';
import type { PageState } from './agent-contract.ts';
import type { PageLoad } from './page-load.ts';

/** How long a page that is never at rest may show nothing new. */
const PATIENCE_MS = { withContent: 2000, empty: 5000, forServer: 8000 } as const;

/** Rounds of scrolling and pressing "load more". */
const MAX_ROUNDS = 50;

export interface ShownPage {
  /** Undefined while the page is between two documents. */
  observe(): Promise<PageState | undefined>;
  askForMore(): Promise<void>;
  announceLinks(): Promise<void>;
  isOutOfTime(): boolean;
}

export interface Settled {
  readonly state: PageState | undefined;
  readonly isUnfinished: boolean;
  /** Where the page went of its own accord, before Weft had touched it. */
  readonly redirect?: string;
}

function patienceFor({ looksEmpty }: PageState, { traffic }: PageLoad): number {
  if (traffic.isWaitingForServer) return looksEmpty ? Infinity : PATIENCE_MS.forServer;
  return looksEmpty ? PATIENCE_MS.empty : PATIENCE_MS.withContent;
}

async function untilAtRest(page: ShownPage, load: PageLoad): Promise<Settled> {
  const { traffic, job } = load;
  const ownTime = (): number => performance.now() - job.network.heldMs;
  let largest = -1;
  let progressAt = ownTime();
  for (;;) {
    const changesBefore = traffic.changes;
    const wasWaitingForServer = traffic.isWaitingForServer;
    const state = await page.observe();
    if (load.leftFor) return { state, isUnfinished: false };
    if (page.isOutOfTime()) return { state, isUnfinished: true };
    if (state?.selector === 'invalid') throw new UserError(`--wait-for ${job.waitFor} is not a CSS selector.`);
    if (state?.selector !== 'matches') continue;
    const hasGotSlowAnswer = state.looksEmpty && wasWaitingForServer;
    if (state.size > largest || hasGotSlowAnswer) progressAt = ownTime();
    largest = Math.max(largest, state.size);
    const isAtRest = state.isQuiet && !traffic.isBusy && traffic.changes === changesBefore;
    const mayFillLater = state.looksEmpty && state.hasTimers && !job.waitFor;
    if (isAtRest && !mayFillLater) return { state, isUnfinished: false };
    if (ownTime() - progressAt > patienceFor(state, load)) return { state, isUnfinished: false };
  }
}

/** Waits for the page to come to rest, and asks it for more for as long as that makes it grow. */
export async function settle(page: ShownPage, load: PageLoad): Promise<Settled> {
  let settled = await untilAtRest(page, load);
  if (load.leftFor) return { ...settled, redirect: load.leftFor };
  for (let round = 0; settled.state?.mayHaveMore && !settled.isUnfinished; round++) {
    if (round === MAX_ROUNDS) return { ...settled, isUnfinished: true };
    const sizeBefore = settled.state.size;
    await page.askForMore();
    settled = await untilAtRest(page, load);
    if (load.leftFor || (settled.state?.size ?? 0) <= sizeBefore) break;
  }
  // This comes last, so that the page's own content has the first claim on its limits.
  if (!load.job.prefetchesLinks || settled.isUnfinished || load.leftFor) return settled;
  await page.announceLinks();
  return untilAtRest(page, load);
}
