import { setMaxListeners } from 'node:events';
import type { CrawlFolder } from '../../storage/index.ts';
import type { WakeUp } from '../lease.ts';
import type { Partitions } from '../partitions.ts';
import { type BandOf, Spill } from './spill.ts';

/** The spills of all a crawl's partitions. Each method is that of `Spill`. */
export class Spills {
  private readonly partitions: Partitions;
  private readonly all: readonly Spill[];

  constructor(partitions: Partitions, folder: CrawlFolder) {
    this.partitions = partitions;
    this.all = partitions.all.map((scripts) => new Spill(scripts, folder));
  }

  get trouble(): string | undefined {
    return this.all.find(({ trouble }) => trouble)?.trouble;
  }

  async run(bandOf: BandOf, signal: AbortSignal): Promise<void> {
    setMaxListeners(0, signal);
    await Promise.all(this.all.map((spill) => spill.run(bandOf, signal, (usualMs) => this.idleMs(usualMs))));
  }

  /** The crawl's processes take turns, at random, to look at partitions that have nothing to do. */
  private async idleMs(usualMs: number): Promise<number> {
    const { home, all } = this.partitions;
    if (all.length === 1) return usualMs;
    const processes = await home.ask((redis) => redis.zcard(home.keys.alive));
    return usualMs * Math.min(all.length, 2 * Math.max(1, processes)) * (0.5 + Math.random());
  }

  async relieve(signal?: AbortSignal): Promise<void> {
    if (signal) setMaxListeners(0, signal);
    await Promise.all(this.all.map((spill) => spill.relieve(signal)));
  }

  async load(wakeUp: WakeUp): Promise<boolean> {
    return (await this.all[this.partitions.ofHost(wakeUp.host).partition]?.load(wakeUp)) ?? false;
  }

  async tidy(): Promise<void> {
    await Promise.all(this.all.map((spill) => spill.tidy()));
  }
}
