import { rm, stat, truncate } from 'node:fs/promises';
import type { CrawlFolder } from '../folder/index.ts';
import { readLog } from '../page-log/read.ts';
import { pointersOf } from './pointers.ts';

const sizeOf = (path: string): Promise<number> =>
  stat(path).then(
    ({ size }) => size,
    () => 0,
  );

async function cut(path: string, length: number): Promise<void> {
  if (length < (await sizeOf(path))) await truncate(path, length);
}

/**
 * Cuts a WARC file and its page log back to the last line whose record is whole. Committed batches were synced to
 * both, so only uncommitted bytes go.
 */
export async function mendSegment(folder: CrawlFolder, warc: string, log: string): Promise<void> {
  const warcPath = folder.pathOf(warc);
  const logPath = folder.pathOf(log);
  const [warcSize, logSize] = await Promise.all([sizeOf(warcPath), sizeOf(logPath)]);
  let warcEnd = 0;
  let logEnd = 0;
  lines: for await (const batch of readLog(folder, { file: log, start: 0, end: logSize })) {
    for (const { line, end } of batch) {
      const pointers = pointersOf(line).filter(({ file }) => file === warc);
      const recordEnd = Math.max(warcEnd, ...pointers.map(({ offset, length }) => offset + length));
      if (recordEnd > warcSize) break lines;
      warcEnd = recordEnd;
      logEnd = end;
    }
  }
  await (logSize === 0 ? rm(logPath, { force: true }) : cut(logPath, logEnd));
  await (warcEnd === 0 ? rm(warcPath, { force: true }) : cut(warcPath, warcEnd));
}

/** Mends the files that a dead writer had open. Its earlier files were closed whole, and an object is never torn. */
export async function mendFiles(folder: CrawlFolder, writer: string): Promise<void> {
  if (folder.store) return;
  const last = (await folder.list('warc')).findLast(({ file }) => file.startsWith(`warc/${writer}-`))?.file;
  if (last) await mendSegment(folder, last, last.replace(/^warc(.*)\.warc(\.gz)?$/, 'log$1.jsonl'));
}
