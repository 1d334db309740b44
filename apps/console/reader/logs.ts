// What the page logs can tell without an index.
import { LRUCache } from 'lru-cache';
import type { PageRecord } from '../../../libs/model/index.ts';
import type { CrawlFolder, StoredFile } from '../../../libs/storage/index.ts';
import { type LogLine, listLogs, readLog, recordOf } from '../../../libs/storage/index.ts';
import type { ApiPoint } from '../schemas.ts';

const IS_PAGE = '"kind":"page"';
const TAIL = { logs: 16, leastBytes: 1 << 15, mostBytes: 1 << 21 } as const;
const PAST_POINTS = 60;
/** By then, all that was fetched before a moment is in the logs. */
const SETTLED_MS = 60_000;

/** A window's first line is torn, and the log's reader passes over it as it does any junk. */
async function lastPages(folder: CrawlFolder, { file, size }: StoredFile, limit: number): Promise<LogLine[]> {
  for (let bytes: number = TAIL.leastBytes; ; bytes *= 4) {
    const lines: LogLine[] = [];
    for await (const batch of readLog(folder, file, Math.max(0, size - bytes), size, IS_PAGE))
      lines.push(...batch.map(({ line }) => line).filter(({ fetchedAt }) => fetchedAt));
    if (lines.length >= limit || bytes >= Math.min(size, TAIL.mostBytes)) return lines.slice(-limit);
  }
}

/** The latest requests, newest first. It reads only the ends of the logs that were written last. */
export async function recent(folder: CrawlFolder, { limit }: { limit: number }): Promise<PageRecord[]> {
  const logs = (await listLogs(folder)).sort((a, b) => b.modifiedAt - a.modifiedAt);
  const tails = await Promise.all(logs.slice(0, TAIL.logs).map((log) => lastPages(folder, log, limit)));
  const timeOf = ({ fetchedAt }: LogLine): number => Date.parse(fetchedAt ?? '');
  const lines = tails.flat().sort((a, b) => timeOf(a) - timeOf(b));
  return lines.slice(-limit).reverse().map(recordOf);
}

/** The URLs that were skipped for a reason, in the order of the logs. A shorter path may have admitted one since. */
export async function skips(
  folder: CrawlFolder,
  { reason, limit, offset }: { reason: string; limit: number; offset: number },
): Promise<PageRecord[]> {
  const found = new Map<string, LogLine>();
  logs: for (const { file, size } of await listLogs(folder)) {
    for await (const batch of readLog(folder, file, 0, size, `"reason":"${reason}"`)) {
      for (const { line } of batch) if (line.reason === reason && line.kind !== 'sitemap') found.set(line.key, line);
      if (found.size >= offset + limit) break logs;
    }
  }
  return [...found.values()].slice(offset, offset + limit).map(recordOf);
}

type Counts = { fetched: number; failed: number; answered4xx: number };

interface Tally {
  readonly offsets: Map<string, number>;
  readonly seconds: Map<number, Counts>;
  reading: Promise<unknown>;
  readAt: number;
}

const tallies = new LRUCache<string, Tally>({ max: 20, memoMethod: () => newTally() });
const newTally = (): Tally => ({ offsets: new Map(), seconds: new Map(), reading: Promise.resolve(), readAt: 0 });
const noCounts = (): Counts => ({ fetched: 0, failed: 0, answered4xx: 0 });

async function catchUp(folder: CrawlFolder, { offsets, seconds }: Tally): Promise<void> {
  for (const { file, size } of await listLogs(folder)) {
    for await (const batch of readLog(folder, file, offsets.get(file), size, IS_PAGE)) {
      for (const { line, end } of batch) {
        offsets.set(file, end);
        if (line.outcome === 'skipped') continue;
        const second = Math.floor((line.fetchedAt ? Date.parse(line.fetchedAt) : line.leasedAt / 1000) / 1000);
        const counts = seconds.get(second) ?? noCounts();
        counts[line.outcome]++;
        if (line.outcome === 'fetched' && (line.status ?? 0) >= 400) counts.answered4xx++;
        seconds.set(second, counts);
      }
    }
  }
}

/** The rates before `until`, for the time when no console was watching. The logs do not hold the queue's size. */
export async function past(folder: CrawlFolder, { until }: { until: number }): Promise<ApiPoint[]> {
  const tally = tallies.memo(folder.id);
  if (tally.readAt < until + SETTLED_MS) {
    tally.readAt = Date.now();
    tally.reading = tally.reading.catch(() => {}).then(() => catchUp(folder, tally));
  }
  await tally.reading;
  const seconds = [...tally.seconds].filter(([second]) => (second + 1) * 1000 <= until).sort(([a], [b]) => a - b);
  const [first, last] = [seconds[0]?.[0], seconds.at(-1)?.[0]];
  if (first === undefined || last === undefined) return [];
  const step = Math.ceil((last - first + 1) / PAST_POINTS);
  const stepOf = (second: number): number => Math.floor((second - first) / step);
  const points = Array.from({ length: stepOf(last) + 1 }, (_, at) => ({
    at: (first + at * step) * 1000,
    queued: null,
    ...noCounts(),
  }));
  for (const [second, counts] of seconds) {
    const point = points[stepOf(second)] ?? noCounts();
    const span = Math.min(step, last + 1 - first - stepOf(second) * step);
    for (const key of ['fetched', 'failed', 'answered4xx'] as const) point[key] += counts[key] / span;
  }
  return points;
}
