// The charts' rates for the time when no console was watching, counted from the page logs.
import { LRUCache } from 'lru-cache';
import { type CrawlFolder, type LogLine, LogView } from '../../../libs/storage/index.ts';
import type { ApiPoint } from '../schemas.ts';

const MAX_POINTS = 60;
/** By then, all that was fetched before a moment is in the logs. */
const SETTLED_MS = 60_000;
const RATES = ['fetched', 'failed', 'answered4xx'] as const;

type Counts = Record<(typeof RATES)[number], number>;

const noCounts = (): Counts => ({ fetched: 0, failed: 0, answered4xx: 0 });

/** One crawl's outcomes by the second. Each reading goes on where the last one ended. */
class OutcomeCounter {
  readonly bySecond = new Map<number, Counts>();
  private readonly offsets = new Map<string, number>();
  private voidLeaseCount = 0;
  private generation = 0;
  private reading: Promise<unknown> = Promise.resolve();
  private readAt = 0;

  async countUntil(folder: CrawlFolder, until: number): Promise<void> {
    if (this.readAt < until + SETTLED_MS) {
      this.readAt = Date.now();
      this.reading = this.reading.catch(() => {}).then(() => this.read(folder));
    }
    await this.reading;
  }

  private async read(folder: CrawlFolder): Promise<void> {
    const view = await LogView.of(folder);
    // Lines that were counted may be void by now, or come again in a compacted log. That is rare, so it starts over.
    if (view.voidLeases.size !== this.voidLeaseCount || view.generation !== this.generation) {
      this.generation = view.generation;
      this.voidLeaseCount = view.voidLeases.size;
      this.offsets.clear();
      this.bySecond.clear();
    }
    const spans = await view.spansPast(this.offsets);
    for await (const batch of view.read({ kinds: ['page'], containing: '"kind":"page"' }, spans)) {
      for (const { line } of batch.lines) this.count(line);
      this.offsets.set(batch.file, batch.resumeAt);
    }
  }

  private count({ outcome, status, fetchedAt, leasedAt }: LogLine): void {
    if (outcome === 'skipped') return;
    const ms = fetchedAt ? Date.parse(fetchedAt) : leasedAt / 1000;
    const second = Math.floor(ms / 1000);
    const counts = this.bySecond.get(second) ?? noCounts();
    counts[outcome]++;
    if (outcome === 'fetched' && (status ?? 0) >= 400) counts.answered4xx++;
    this.bySecond.set(second, counts);
  }
}

const counters = new LRUCache<string, OutcomeCounter>({ max: 20, memoMethod: () => new OutcomeCounter() });

/** The rates before `until`. The logs do not hold the queue's size. */
export async function past(folder: CrawlFolder, { until }: { until: number }): Promise<ApiPoint[]> {
  const counter = counters.memo(`${folder.id} ${folder.path}`);
  await counter.countUntil(folder, until);
  const seconds = [...counter.bySecond].filter(([second]) => (second + 1) * 1000 <= until).sort(([a], [b]) => a - b);
  const first = seconds[0]?.[0];
  const last = seconds.at(-1)?.[0];
  if (first === undefined || last === undefined) return [];
  const step = Math.ceil((last - first + 1) / MAX_POINTS);
  const stepOf = (second: number): number => Math.floor((second - first) / step);
  const points = Array.from({ length: stepOf(last) + 1 }, (_, at) => ({
    at: (first + at * step) * 1000,
    queued: null,
    ...noCounts(),
  }));
  for (const [second, counts] of seconds) {
    const point = points[stepOf(second)] ?? noCounts();
    const secondsInStep = Math.min(step, last + 1 - first - stepOf(second) * step);
    for (const rate of RATES) point[rate] += counts[rate] / secondsInStep;
  }
  return points;
}
