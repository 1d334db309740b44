// What the page logs can tell without an index.
import type { PageRecord } from '../../../libs/model/index.ts';
import {
  type CrawlFolder,
  type LogLine,
  LogView,
  listLogs,
  recordOf,
  type StoredFile,
  takeDamage,
} from '../../../libs/storage/index.ts';

const TAIL = { logs: 16, minBytes: 1 << 15, maxBytes: 1 << 21 } as const;

/** A span's first line is torn, and is passed over as any junk is. */
async function lastPages(view: LogView, { file, size }: StoredFile, limit: number): Promise<LogLine[]> {
  for (let bytes: number = TAIL.minBytes; ; bytes *= 4) {
    const span = { file, start: Math.max(0, size - bytes), end: size };
    const pages: LogLine[] = [];
    for await (const { lines } of view.read({ kinds: ['page'], containing: '"kind":"page"' }, [span])) {
      for (const { line } of lines) if (line.fetchedAt) pages.push(line);
    }
    if (pages.length >= limit || bytes >= Math.min(size, TAIL.maxBytes)) return pages.slice(-limit);
  }
}

/** The latest requests, newest first. It reads only the ends of the logs that were written last. */
export async function recent(folder: CrawlFolder, { limit }: { limit: number }): Promise<PageRecord[]> {
  const view = await LogView.of(folder);
  const newest = view.logs.toSorted((a, b) => b.modifiedAt - a.modifiedAt).slice(0, TAIL.logs);
  const tails = await Promise.all(newest.map((log) => lastPages(view, log, limit)));
  const timeOf = ({ fetchedAt }: LogLine): number => Date.parse(fetchedAt ?? '');
  const lines = tails.flat().sort((a, b) => timeOf(a) - timeOf(b));
  return lines.slice(-limit).reverse().map(recordOf);
}

/** The URLs that were skipped for a reason, in the order of the logs. A shorter path may have admitted one since. */
export async function skips(
  folder: CrawlFolder,
  { reason, limit, offset }: { reason: string; limit: number; offset: number },
): Promise<PageRecord[]> {
  const view = await LogView.of(folder);
  const found = new Map<string, LogLine>();
  const containing = `"reason":"${reason}"`;
  for await (const { lines } of view.read({ kinds: ['page', 'refusal'], containing, batchLines: limit })) {
    for (const { line } of lines) if (line.reason === reason) found.set(line.key, line);
    if (found.size >= offset + limit) break;
  }
  return [...found.values()].slice(offset, offset + limit).map(recordOf);
}

export const sizeOfLogs = async (folder: CrawlFolder): Promise<number> =>
  (await listLogs(folder)).reduce((sum, { size }) => sum + size, 0);

/** Reads every log to its end, wanting no line. */
export async function damage(folder: CrawlFolder): Promise<{ damage: string | null }> {
  for await (const _ of (await LogView.of(folder)).read({ kinds: [] }));
  return { damage: takeDamage(folder) ?? null };
}
