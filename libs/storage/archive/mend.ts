import { rm, stat, truncate } from 'node:fs/promises';
import type { CrawlFolder } from '../folder/index.ts';
import { readCompaction } from '../page-log/compacted.ts';
import { readLogBackwards } from '../page-log/read.ts';
import { logOf } from '../store/index.ts';
import { pointersOf } from './pointers.ts';

/** A new page log begins after this much, so mending never needs to look further back. */
export const LOG_ROTATE_BYTES = 64_000_000;

const sizeOf = (path: string): Promise<number> =>
  stat(path).then(
    ({ size }) => size,
    () => 0,
  );

async function cut(path: string, length: number): Promise<void> {
  if (length < (await sizeOf(path))) await truncate(path, length);
}

/** Where a log's whole lines end, and the last record that they point to. It reads back only as far as that line. */
async function wholeEnds(folder: CrawlFolder, warc: string, log: string): Promise<{ warcEnd: number; logEnd: number }> {
  const warcSize = await sizeOf(folder.pathOf(warc));
  const logSize = await sizeOf(folder.pathOf(log));
  let lastLineEnd: number | undefined;
  let logEnd: number | undefined;
  for await (const { line, end } of readLogBackwards(folder, { file: log, start: 0, end: logSize })) {
    lastLineEnd ??= end;
    // Lines that lack all of their records are left for readers to name: that is damage, and no torn end.
    if (lastLineEnd - end > LOG_ROTATE_BYTES || warcSize === 0) return { warcEnd: warcSize, logEnd: lastLineEnd };
    const pointers = pointersOf(line).filter(({ file }) => file === warc);
    const recordEnd = Math.max(0, ...pointers.map(({ offset, length }) => offset + length));
    if (recordEnd > warcSize) {
      logEnd = undefined;
      continue;
    }
    logEnd ??= end;
    if (recordEnd > 0) return { warcEnd: recordEnd, logEnd };
  }
  return { warcEnd: 0, logEnd: logEnd ?? 0 };
}

/**
 * Cuts a WARC file and its page log back to the last line whose record is whole. Committed batches were synced to
 * both, so only uncommitted bytes go.
 */
export async function mendSegment(folder: CrawlFolder, warc: string, log: string): Promise<void> {
  const warcPath = folder.pathOf(warc);
  const logPath = folder.pathOf(log);
  const { warcEnd, logEnd } = await wholeEnds(folder, warc, log);
  await ((await sizeOf(logPath)) === 0 ? rm(logPath, { force: true }) : cut(logPath, logEnd));
  await (warcEnd === 0 ? rm(warcPath, { force: true }) : cut(warcPath, warcEnd));
}

/** Mends the files that a dead writer had open. Its earlier files were closed whole, and an object is never torn. */
export async function mendFiles(folder: CrawlFolder, writer: string): Promise<void> {
  if (folder.store) return;
  const last = (await folder.list('warc')).findLast(({ file }) => file.startsWith(`warc/${writer}-`))?.file;
  if (!last) return;
  const log = logOf(last);
  // A WARC file outlives its log once that is compacted.
  if (!(await folder.has(log)) && (await readCompaction(folder)).generation > 0) return;
  await mendSegment(folder, last, log);
}
