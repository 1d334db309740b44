// Brings the look-up index up to the logs. Offsets change in one transaction with the lines, so any number of processes
// may do it, and be killed at any instant.
import { setImmediate as nextRound } from 'node:timers/promises';
import { UserError } from '../../../base/index.ts';
import { type CrawlFolder, isMissing, type StoredFile } from '../../folder/index.ts';
import type { SqliteFile } from '../../sqlite/index.ts';
import { generationOf } from '../compacted.ts';
import { BLANK_BYTES } from '../gaps.ts';
import type { LogSpan } from '../line.ts';
import { readLog } from '../read.ts';
import { LogView } from '../view.ts';
import { LookupBatch, type Run } from './batch.ts';
import { LookupUnusable, withLookup } from './file.ts';
import { costOf, type LookupPosition, lookupKeysOf, NO_POSITION, readPosition, unindexedSpans } from './position.ts';

/** Less than this is read in a few milliseconds, so a small crawl has no index. */
const MIN_UPDATE_BYTES = 1_000_000;

/** It stops at bytes that are no line, so that every look-up reads those itself and names the damage. */
async function* runsOf(folder: CrawlFolder, span: LogSpan): AsyncGenerator<Run> {
  let end = span.start;
  for await (const found of readLog(folder, span)) {
    const firstGap = found.findIndex((placed, at) => placed.start - (found[at - 1]?.end ?? end) > BLANK_BYTES);
    const whole = firstGap === -1 ? found : found.slice(0, firstGap);
    const lines = whole.flatMap((placed) =>
      lookupKeysOf(placed.line).map((key) => `[${key},${placed.start},${placed.end - placed.start}]`),
    );
    end = whole.at(-1)?.end ?? end;
    yield { end, lines };
    if (firstGap !== -1) return;
  }
}

/** In a store's listing the index stands in for the workers' objects, so they go in whole and with none left out. */
async function addSpans(
  batch: LookupBatch,
  folder: CrawlFolder,
  spans: readonly LogSpan[],
  signal?: AbortSignal,
): Promise<void> {
  for (const span of spans) {
    const isObject = folder.store !== undefined && generationOf(span.file) === undefined;
    const runs: Run[] = [];
    for await (const run of runsOf(folder, span)) {
      if (signal?.aborted) return;
      runs.push(run);
      if (!isObject) await batch.add(span.file, runs.splice(0));
    }
    if (!isObject) continue;
    if (runs.at(-1)?.end !== span.end) break;
    await batch.add(span.file, runs);
  }
  await batch.commit();
}

/** Forgets the logs that a compaction has replaced, a segment at a time. Those of one that is under way stay. */
async function forgetReplaced(index: SqliteFile, view: LogView, { offsets }: LookupPosition): Promise<void> {
  const present = new Set(view.logs.map(({ file }) => file));
  const gone = [...offsets.keys()].filter((file) => !present.has(file) && (generationOf(file) ?? 0) <= view.generation);
  const segments = await index.write((sql) => {
    sql.run('UPDATE state SET generation = max(generation, ?)', view.generation);
    sql.run('DELETE FROM logs WHERE file IN (SELECT value FROM json_each(?))', JSON.stringify(gone));
    return gone.length > 0 ? sql.rows<{ id: number }>('SELECT id FROM segments') : [];
  });
  for (const { id } of segments) {
    await index.write((sql) => {
      sql.run('DELETE FROM lines WHERE segment = ? AND log NOT IN (SELECT id FROM logs)', id);
      sql.run('DELETE FROM segments WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM lines WHERE segment = ?1)', id);
    });
    await nextRound();
  }
}

/** The index is on this machine, also for a crawl in a store. */
async function makeRoom(folder: CrawlFolder): Promise<void> {
  await folder.keepHere().catch((error: unknown) => {
    throw error instanceof UserError ? new LookupUnusable(false) : error;
  });
}

/** Does nothing while there is little to do, or where the folder cannot be written to. */
export async function updateLookup(folder: CrawlFolder, signal?: AbortSignal): Promise<void> {
  await withLookup(folder, async (index) => {
    const position = index.read(
      (sql) => readPosition(sql, folder),
      () => NO_POSITION,
    );
    const view = await LogView.of(folder, undefined, { history: true });
    const spans = unindexedSpans(view, position);
    const { generation = view.generation } = position;
    if (costOf(folder, spans) < MIN_UPDATE_BYTES && generation === view.generation) return;
    await makeRoom(folder);
    await forgetReplaced(index, view, position);
    await addSpans(new LookupBatch(index, view.logs, position), folder, spans, signal).catch((error: unknown) => {
      // A compaction has removed a log, and the next update finds what replaced it.
      if (!isMissing(error)) throw error;
    });
  });
}

/** Indexes a compaction's logs before they take effect, so that no look-up has to read them. */
export async function addToLookup(
  folder: CrawlFolder,
  logs: readonly StoredFile[],
  signal?: AbortSignal,
): Promise<void> {
  const spans = logs.map(({ file, size }) => ({ file, start: 0, end: size }));
  if (costOf(folder, spans) < MIN_UPDATE_BYTES) return;
  await withLookup(folder, (index) => addSpans(new LookupBatch(index, logs, NO_POSITION), folder, spans, signal));
}
