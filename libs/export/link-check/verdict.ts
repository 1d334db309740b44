import type { PageRecord } from '../../model/index.ts';

export interface Finding {
  readonly status: number | null;
  /** The outcome's reason, or `http-error` where the status says it all. */
  readonly reason: string;
  /** `unverified`: an outside site would not let Weft look, and may well serve a visitor. */
  readonly verdict: 'broken' | 'unverified';
}

type Result = Pick<PageRecord, 'status' | 'reason' | 'external'> & { readonly outcome: string };

const REFUSING_STATUSES = new Set<number | null>([401, 403, 429, 999]);
const REFUSING_REASONS = new Set(['throttled', 'robots', 'crawl-delay', 'robots-unreachable', 'private-address']);

/** What is wrong with links that end at this record, if anything. */
export function findingOf({ outcome, status, reason: given, external }: Result): Finding | undefined {
  const reason = given ?? 'http-error';
  if (external && (REFUSING_STATUSES.has(status) || REFUSING_REASONS.has(reason)))
    return { status, reason, verdict: 'unverified' };
  const isBroken = outcome === 'failed' || (outcome === 'fetched' && (status ?? 0) >= 400);
  return isBroken ? { status, reason, verdict: 'broken' } : undefined;
}
