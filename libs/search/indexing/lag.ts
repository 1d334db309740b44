import type { CrawlFolder, StoredFile } from '../../storage/index.ts';
import { type LogLine, listLogs, readLog } from '../../storage/index.ts';
import { IndexFile, type Sql } from '../tables/index.ts';

const TAIL_BYTES = 8192;
const BATCH_LINES = 1000;
const BATCH_BYTES = 16_000_000;

/** A stretch of a page log. */
export interface Span {
  readonly file: string;
  readonly start: number;
  readonly end: number;
}

export interface Entry extends Span {
  readonly line: LogLine;
}

/** The lines that are committed together. Its span also covers the lines that are of no use to the index. */
export interface Batch extends Span {
  readonly entries: readonly Entry[];
}

export function offsetsOf(sql: Sql, logs: readonly StoredFile[]): Map<string, number> {
  const query =
    'SELECT json_group_array(json_array(file, offset)) FROM logs WHERE file IN (SELECT value FROM json_each(?))';
  return new Map(JSON.parse(sql.value(query, JSON.stringify(logs.map(({ file }) => file))) ?? '[]'));
}

export const lengthOf = (spans: readonly Span[]): number => spans.reduce((sum, { start, end }) => sum + end - start, 0);

/** The offset past the last whole line. An object in a store is never torn. */
async function wholeEnd(folder: CrawlFolder, { file, start, end }: Span): Promise<number> {
  if (folder.store) return end;
  for (let to = end; to > start; to -= TAIL_BYTES) {
    const from = Math.max(start, to - TAIL_BYTES);
    const newline = (await folder.slice(file, from, to - from)).lastIndexOf(10);
    if (newline !== -1) return from + newline + 1;
  }
  return start;
}

/** The whole lines that lie past the offsets. */
export async function spansLeft(
  folder: CrawlFolder,
  logs: readonly StoredFile[],
  offsets: ReadonlyMap<string, number>,
): Promise<Span[]> {
  const spans: Span[] = [];
  for (const { file, size } of logs) {
    const start = offsets.get(file) ?? 0;
    const end = await wholeEnd(folder, { file, start, end: size });
    if (end > start) spans.push({ file, start, end });
  }
  return spans;
}

/** The bytes of whole log lines that are not indexed yet. */
export async function indexLag(folder: CrawlFolder): Promise<number> {
  const index = new IndexFile(folder);
  try {
    const logs = await listLogs(folder);
    const offsets = index.read(
      (sql) => offsetsOf(sql, logs),
      () => new Map<string, number>(),
    );
    return lengthOf(await spansLeft(folder, logs, offsets));
  } finally {
    index.close();
  }
}

/** A sitemap is no page, but its line hides an earlier one of its URL. Junk may happen to be JSON. */
const counts = (line: LogLine | null): boolean =>
  (line?.kind === 'page' || line?.kind === 'sitemap') &&
  /^-?\d{1,19}$/.test(line.key) &&
  typeof line.leasedAt === 'number' &&
  [line.url, line.lease, line.outcome].every((field) => typeof field === 'string');

export async function* batchesOf(folder: CrawlFolder, spans: readonly Span[]): AsyncGenerator<Batch> {
  for (const span of spans) {
    const { file } = span;
    let batch = { start: span.start, entries: [] as Entry[], bytes: 0 };
    let start = span.start;
    for await (const lines of readLog(folder, file, span.start, span.end)) {
      for (const { line, end } of lines) {
        if (batch.entries.length === BATCH_LINES || batch.bytes >= BATCH_BYTES) {
          yield { file, start: batch.start, end: start, entries: batch.entries };
          batch = { start, entries: [], bytes: 0 };
        }
        if (counts(line)) {
          batch.entries.push({ file, start, end, line });
          batch.bytes += line.bytes;
        }
        start = end;
      }
    }
    yield { file, start: batch.start, end: span.end, entries: batch.entries };
  }
}
