// What the page logs can tell without an index.
import type { PageRecord } from '../../../libs/model/index.ts';
import {
  type CrawlFolder,
  type LogLine,
  LogView,
  listLogs,
  rankOf,
  readRecords,
  recordOf,
  type StoredFile,
  takeDamage,
} from '../../../libs/storage/index.ts';

const TAIL = { logs: 16, minBytes: 1 << 15, maxBytes: 1 << 21 } as const;

/** Each URL's latest line, where that is of a request. */
function requestsAmong(lines: readonly LogLine[]): LogLine[] {
  const latest = new Map<string, LogLine>();
  for (const line of lines) {
    const known = latest.get(line.key);
    if (!known || rankOf(line) > rankOf(known)) latest.set(line.key, line);
  }
  return [...latest.values()].filter(({ fetchedAt }) => fetchedAt);
}

/** A span's first line is torn, and is passed over as any junk is. */
async function lastPages(view: LogView, { file, size }: StoredFile, limit: number): Promise<LogLine[]> {
  for (let bytes: number = TAIL.minBytes; ; bytes *= 4) {
    const span = { file, start: Math.max(0, size - bytes), end: size };
    const pages: LogLine[] = [];
    for await (const { lines } of view.read({ kinds: ['page'], containing: '"kind":"page"' }, [span])) {
      for (const { line } of lines) pages.push(line);
    }
    if (requestsAmong(pages).length >= limit || bytes >= Math.min(size, TAIL.maxBytes)) return pages;
  }
}

/** The URLs that were requested last, newest first and each once. It reads only the ends of the latest logs. */
export async function recent(folder: CrawlFolder, { limit }: { limit: number }): Promise<PageRecord[]> {
  const view = await LogView.of(folder);
  const newest = view.logs.toSorted((a, b) => b.modifiedAt - a.modifiedAt).slice(0, TAIL.logs);
  const tails = await Promise.all(newest.map((log) => lastPages(view, log, limit)));
  const timeOf = ({ fetchedAt }: LogLine): number => Date.parse(fetchedAt ?? '');
  const lines = requestsAmong(tails.flat()).sort((a, b) => timeOf(a) - timeOf(b));
  return lines.slice(-limit).reverse().map(recordOf);
}

/** The URLs that an export lists as skipped for a reason, in its order. */
export async function skips(
  folder: CrawlFolder,
  { reason, limit, offset }: { reason: string; limit: number; offset: number },
): Promise<PageRecord[]> {
  const found: PageRecord[] = [];
  let passed = 0;
  for await (const line of readRecords(folder, { refusals: true })) {
    if (line.reason !== reason || passed++ < offset) continue;
    if (found.push(recordOf(line)) === limit) break;
  }
  return found;
}

export const sizeOfLogs = async (folder: CrawlFolder): Promise<number> =>
  (await listLogs(folder)).reduce((sum, { size }) => sum + size, 0);

/** Reads every log to its end, wanting no line. */
export async function damage(folder: CrawlFolder): Promise<{ damage: string | null }> {
  for await (const _ of (await LogView.of(folder)).read({ kinds: [] }));
  return { damage: takeDamage(folder) ?? null };
}
