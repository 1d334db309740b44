import type { PageRecord } from '../../model/index.ts';

export interface Finding {
  readonly status: number | null;
  /** The outcome's reason, `http-error` where the status says it all, or `missing-anchor`. */
  readonly reason: string;
  /** `unverified`: Weft could not look, and a visitor may well be served. */
  readonly verdict: 'broken' | 'unverified';
}

export interface BrokenLink extends Finding {
  /** The page, sitemap or style sheet that holds it. Empty for a seed. */
  readonly from: string;
  /** As the page links to it. The finding is that of the end of its redirects. */
  readonly to: string;
  readonly anchor: string;
}

type Result = Pick<PageRecord, 'status' | 'reason' | 'external'> & { readonly outcome: string };

const REFUSING_STATUSES = new Set<number | null>([401, 403, 429, 999]);
const REFUSING_REASONS = new Set([
  'throttled',
  'bot-check',
  'robots',
  'crawl-delay',
  'robots-unreachable',
  'private-address',
]);

/** What is wrong with links that end at this record, if anything. */
export function findingOf({ outcome, status, reason: given, external }: Result): Finding | undefined {
  const reason = given ?? 'http-error';
  if (external && (REFUSING_STATUSES.has(status) || REFUSING_REASONS.has(reason)))
    return { status, reason, verdict: 'unverified' };
  const isBroken = outcome === 'failed' || (outcome === 'fetched' && (status ?? 0) >= 400);
  return isBroken ? { status, reason, verdict: 'broken' } : undefined;
}
