// What a revisit leaves behind. It is no new URL, so it counts towards no limit and never joins the failed ones.
import type { DueVisit, PageRecord } from '../../model/index.ts';
import { unsettledState } from '../../recrawl/history/index.ts';
import type { Capture } from '../../storage/index.ts';

/** Whatever step a revisit failed or was skipped in, its line must not hide the latest version. */
export function captureOfRevisit(capture: Capture, due: DueVisit): Capture {
  const { change, link, ...record } = capture.record;
  if (record.outcome === 'fetched' && record.visited) return capture;
  const detail = record.detail ? `${record.reason} (${record.detail})` : String(record.reason);
  const isFatal = record.reason === 'kills-worker' || undefined;
  const visited = { ...unsettledState(due, Date.now(), 'trouble', detail), isFatal };
  return { ...capture, kind: 'visit', record: { ...record, visited } };
}

const answered4xx = ({ status }: PageRecord): number => Number((status ?? 0) >= 400);

/** How a revisit changes the crawl's counters. */
export function countsOfRevisit({ kind, record }: Capture, { version }: DueVisit): Record<string, number> {
  const counts = { [`revisits:${record.visited?.found}`]: 1 };
  if (kind !== 'page') return counts;
  const bytes = record.original ? 0 : record.bytes;
  return { ...counts, bytes, 'answered-4xx': answered4xx(record) - answered4xx(version) };
}
