// Applies the log follower's upserts and retractions to the index, inside the caller's transaction.
import { type LogBatch, LogFollower, type PlacedLine } from '../../storage/index.ts';
import type { PageAnalysis, PageWords } from '../analysis/index.ts';
import type { Sql } from '../tables/index.ts';
import type { UrlRow, UrlTable } from './addresses.ts';
import { IndexCheckpoint } from './checkpoint.ts';
import { addPage, addWords, removePage } from './pages.ts';

export interface AnalysedBatch {
  readonly batch: LogBatch;
  /** Of the lines that may become upserts. */
  readonly analyses: ReadonlyMap<PlacedLine, PageAnalysis>;
}

export const followerOf = (sql: Sql): LogFollower => new LogFollower(new IndexCheckpoint(sql));

/** Returns how many pages went in, or undefined if the log's offset has moved since the batch was read. */
export function applyBatch(sql: Sql, urls: UrlTable, { batch, analyses }: AnalysedBatch): number | undefined {
  const checkpoint = new IndexCheckpoint(sql, urls);
  if (checkpoint.offsetOf(batch.file) !== batch.start) return undefined;
  const searchable = new Map<number, UrlRow & { words: PageWords }>();
  let added = 0;
  for (const { placed, isReplacement } of new LogFollower(checkpoint).advance(batch)) {
    const { line } = placed;
    const row = urls.ofKey(sql, line.key, line.url);
    if (isReplacement) removePage(sql, row.id);
    searchable.delete(row.id);
    const analysis = analyses.get(placed);
    if (!analysis || line.kind !== 'page') continue;
    addPage(sql, urls, row.id, line, analysis);
    if (analysis.words && !line.noindex) searchable.set(row.id, { ...row, words: analysis.words });
    added++;
  }
  addWords(sql, searchable.values());
  return added;
}

/** Takes out the pages of void leases. */
export function applyVoidLeases(sql: Sql, leases: Iterable<string>): void {
  for (const key of followerOf(sql).retract(leases)) {
    const id = sql.value<number>('SELECT id FROM urls WHERE key = ?', key);
    if (id !== undefined) removePage(sql, id);
  }
}
