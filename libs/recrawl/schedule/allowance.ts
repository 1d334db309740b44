// How many revisits may go out now. It is a token bucket, which a stop drains, so that nothing is made up for in a rush.
import type { Plan } from './plan.ts';

/** Even rounds may go this much faster than they must, so that what is overdue is caught up with. */
const CATCH_UP = 1.25;
/** A longer time between two steps means that the crawl stood. */
const LONGEST_STEP_MS = 10_000;
/** Under a budget, this much of it, or this share of the URLs, may be spent at once. */
const BURST_MS = 2000;
const BURST_SHARE = 0.01;

export interface RevisitAllowance {
  readonly tokens: number;
  readonly at: number;
}

/** Requests a millisecond, and at once. A round at a fixed interval may come as bunched as the first one did. */
function limitsOf({ recrawl, recrawlBudget, requestsPerMs, urls }: Plan): { rate: number; burst: number } {
  if (recrawl !== 'auto' && !recrawlBudget) return { rate: requestsPerMs * CATCH_UP, burst: Math.max(1, urls) };
  const rate = recrawlBudget ? recrawlBudget.requests / recrawlBudget.ms : requestsPerMs;
  return { rate, burst: Math.max(2, rate * BURST_MS, urls * BURST_SHARE) };
}

/** `openShare` is the share of the day in which the crawl runs, and so must spend a whole day's allowance. */
export function allowanceAt(
  now: number,
  last: RevisitAllowance | undefined,
  plan: Plan,
  openShare: number,
): RevisitAllowance {
  if (!last) return { tokens: 1, at: now };
  const { rate, burst } = limitsOf(plan);
  const passedMs = Math.max(0, now - last.at);
  const hasStood = passedMs > LONGEST_STEP_MS;
  const tokens = hasStood
    ? Math.max(Math.min(1, last.tokens + passedMs * rate), last.tokens - passedMs * rate)
    : last.tokens + (passedMs * rate) / openShare;
  return { tokens: Math.min(burst, tokens), at: now };
}
