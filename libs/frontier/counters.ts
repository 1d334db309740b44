import type { QueueEntry } from '../model/index.ts';

/** The fields of the counts hash that one outcome adds to. Sitemaps are not pages, and have counters of their own. */
export function countersOf(kind: QueueEntry['kind'], outcome: string, reason: string | null): string[] {
  if (kind === 'sitemap') return [`sitemaps:${outcome}`];
  return reason ? [outcome, `${outcome}:${reason}`] : [outcome];
}
