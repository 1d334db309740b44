// Applies the log follower's upserts and retractions to the index, inside the caller's transaction.
import { type LogBatch, LogFollower, type PlacedLine } from '../../storage/index.ts';
import type { PageAnalysis } from '../analysis/index.ts';
import type { Sql } from '../tables/index.ts';
import { findUrl, UrlTable } from './addresses.ts';
import { IndexCheckpoint } from './checkpoint.ts';
import { PageWriter } from './pages.ts';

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
  const pages = new PageWriter(sql, urls);
  let added = 0;
  for (const { placed, isReplacement } of new LogFollower(checkpoint).advance(batch)) {
    const { line } = placed;
    const row = checkpoint.rowOf(line);
    if (isReplacement) pages.remove(row);
    const analysis = analyses.get(placed);
    if (!analysis || line.kind !== 'page') continue;
    pages.add(row, line, analysis);
    added++;
  }
  pages.finish();
  return added;
}

/** Takes out the pages of void leases. */
export function applyVoidLeases(sql: Sql, leases: Iterable<string>): void {
  const pages = new PageWriter(sql, new UrlTable());
  for (const key of followerOf(sql).retract(leases)) {
    const row = findUrl(sql, key);
    if (row) pages.remove(row);
  }
  pages.finish();
}
