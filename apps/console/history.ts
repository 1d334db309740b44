// The counts of each running crawl over time. They are kept in memory, for as long as the console runs.
import { messageOf, sleep, unlessAborted } from '../../libs/base/index.ts';
import type { CrawlRef } from '../../libs/frontier/index.ts';
import type { Crawls } from './crawls.ts';
import type { ApiPoint } from './schemas.ts';

const TICK_MS = 1000;
const READ_PAST_MS = 500;
const MAX_SAMPLES = 600;
/** Workers commit in bursts, so a rate is taken over at least this long. */
const SMOOTH_MS = 5000;

interface Sample {
  readonly at: number;
  readonly counts: Readonly<Record<string, number>>;
  readonly isRunning: boolean;
}

/** The whole run in a bounded list: when that is full, every other sample goes and the step doubles. */
export class Series {
  /** From the logs, for the time before the first sample. */
  past: readonly ApiPoint[] = [];
  private samples: Sample[] = [];
  private stepMs = TICK_MS;

  get first(): Sample | undefined {
    return this.samples[0];
  }

  get last(): Sample | undefined {
    return this.samples.at(-1);
  }

  add(sample: Sample): void {
    const before = this.samples.at(-2);
    const last = this.samples.at(-1);
    // The last sample is always the newest, and is kept once it is a step past the one before.
    if (before && last?.isRunning && last.at - before.at < this.stepMs * 0.9) this.samples.pop();
    this.samples.push(sample);
    if (this.samples.length <= MAX_SAMPLES) return;
    this.samples = this.samples.filter((_, at) => at % 2 === 0);
    this.stepMs *= 2;
  }

  points(): ApiPoint[] {
    let from = 0;
    return this.samples.map(({ at, counts, isRunning }, index) => {
      if (this.samples[index - 1]?.isRunning === false) from = index;
      while (at - (this.samples[from + 1]?.at ?? at) >= SMOOTH_MS) from++;
      const earlier = this.samples[from] ?? { at, counts };
      const rateOf = (name: string): number => {
        const gain = Math.max(0, (counts[name] ?? 0) - (earlier.counts[name] ?? 0));
        return isRunning && gain > 0 ? Number(((gain * 1000) / (at - earlier.at)).toFixed(2)) : 0;
      };
      const queued = (counts.queued ?? 0) + (counts.active ?? 0);
      return { at, queued, fetched: rateOf('fetched'), failed: rateOf('failed'), answered4xx: rateOf('answered-4xx') };
    });
  }
}

export class History {
  private readonly crawls: Crawls;
  private readonly series = new Map<string, { readonly id: string; readonly series: Series }>();

  constructor(crawls: Crawls) {
    this.crawls = crawls;
  }

  /** Reading the logs can take long, and samples are not kept waiting for that. */
  async points(crawl: CrawlRef, readPast: (until: number) => Promise<ApiPoint[]>): Promise<ApiPoint[]> {
    const series = this.of(crawl);
    if (!series?.first) return readPast(Date.now());
    const past = await unlessAborted(AbortSignal.timeout(READ_PAST_MS), readPast(series.first.at));
    series.past = past ?? series.past;
    return [...series.past, ...series.points()];
  }

  async record(signal: AbortSignal, onError: (message: string) => void): Promise<void> {
    while (!signal.aborted) {
      const names = await this.crawls.names().catch(() => undefined);
      for (const name of this.series.keys()) if (names?.includes(name) === false) this.series.delete(name);
      await Promise.all((names ?? []).map((name) => this.sample(name).catch((error) => onError(messageOf(error)))));
      await sleep(TICK_MS, signal);
    }
  }

  private of({ name, id }: CrawlRef): Series | undefined {
    const kept = this.series.get(name);
    return kept?.id === id ? kept.series : undefined;
  }

  /** A crawl that has halted gets one last sample, and no more until it runs again. */
  private async sample(name: string): Promise<void> {
    const live = await this.crawls.live(name);
    const ref = live?.crawl ?? (await this.crawls.findFolder(name));
    const series = (ref && this.of(ref)) ?? new Series();
    const wasRunning = series.last?.isRunning ?? false;
    if (!ref || (!live && !wasRunning)) return;
    const { state, counts } = await (live?.crawl.inspection.snapshot() ?? this.crawls.snapshot(name));
    if (state !== 'running' && !wasRunning) return;
    series.add({ at: Date.now(), counts, isRunning: state === 'running' });
    this.series.set(name, { id: ref.id, series });
  }
}
