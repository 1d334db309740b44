// When compaction is worth its cost.
import type { CrawlFolder } from '../folder/index.ts';
import { type Compaction, isCompacted } from '../page-log/compacted.ts';
import { LogView } from '../page-log/index.ts';
import { costOf, NO_POSITION, unindexedSpans } from '../page-log/lookup/index.ts';
import { limitsVersions, type Retention } from './retention.ts';

export const DAY_MS = 86_400_000;
/** Readers then never read much more than one and a half times what counts. */
const MAX_GROWTH = 0.5;
const MIN_BYTES = 64_000;
/** Retention rewrites all of the history. Up to this size, every compaction can afford that. */
const SMALL_HISTORY_BYTES = 64_000_000;

export function isRetentionDue({ history, retentionAppliedAt }: Compaction, now: number): boolean {
  const bytes = history.reduce((sum, { size }) => sum + size, 0);
  return bytes <= SMALL_HISTORY_BYTES || now - retentionAppliedAt >= DAY_MS;
}

export async function isCompactionDue(folder: CrawlFolder, retention: Retention): Promise<boolean> {
  const view = await LogView.of(folder);
  const { latest, retentionAppliedAt } = view.compaction;
  const written = unindexedSpans(view, NO_POSITION).filter(({ file }) => !isCompacted(file));
  if (costOf(folder, written) >= Math.max(MIN_BYTES, (latest?.size ?? 0) * MAX_GROWTH)) return true;
  if (!limitsVersions(retention) || view.logs.length === 0) return false;
  // Versions grow too old also while little is written.
  const now = Date.now();
  return now - retentionAppliedAt >= Math.min(DAY_MS, retention.ms ?? DAY_MS) && isRetentionDue(view.compaction, now);
}
