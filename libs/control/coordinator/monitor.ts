import { Notifier, sleep } from '../../base/index.ts';
import { type CrawlState, Frontier } from '../../frontier/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';
import type { CrawlHandle } from '../crawl.ts';
import { Heartbeat } from '../heartbeat.ts';
import { recover } from '../recover.ts';
import { readStatus, type Status } from '../status.ts';

/** Sweeps are frequent where the end may be near. */
const SWEEP_MS = 100;
const FAR_FROM_END = { queued: 1000, sweepMs: 500 } as const;
/** A report asks every partition, so with several it is made less often. */
const REPORT_MS = { aPartition: 500, most: 3000 } as const;

export type HaltedState = Exclude<CrawlState, 'running' | 'paused'>;

/** Watches a crawl. It holds nothing that another process could not take over. */
export class Monitor {
  private readonly crawl: CrawlHandle;
  private readonly folder: CrawlFolder;
  private readonly frontier: Frontier;
  private readonly heartbeat: Heartbeat;
  private readonly stopping = new Notifier();
  private readonly onProgress: (status: Status) => void;
  private reportedAt = -Infinity;
  private sweepMs: number = SWEEP_MS;

  constructor(crawl: CrawlHandle, folder: CrawlFolder, onProgress: (status: Status) => void) {
    this.crawl = crawl;
    this.folder = folder;
    this.onProgress = onProgress;
    this.frontier = new Frontier(crawl.partitions);
    this.heartbeat = new Heartbeat(crawl, 'coordinator');
  }

  async sweep(): Promise<{ state: CrawlState; leases: number }> {
    const reportMs = Math.min(REPORT_MS.aPartition * this.crawl.partitions.all.length, REPORT_MS.most);
    if (performance.now() - this.reportedAt >= reportMs) {
      this.reportedAt = performance.now();
      await this.heartbeat.beat();
      const status = await readStatus(this.crawl, 1);
      this.sweepMs =
        status.state === 'running' && status.queued > FAR_FROM_END.queued ? FAR_FROM_END.sweepMs : SWEEP_MS;
      this.onProgress(status);
    }
    return recover(this.crawl, this.frontier, this.folder, this.heartbeat);
  }

  /** Undefined unless the crawl is over, or is stopped with no turn left in hand. */
  async haltedState(): Promise<HaltedState | undefined> {
    const { state, leases } = await this.sweep();
    return state === 'finished' || state === 'deleted' || (state === 'stopped' && leases === 0) ? state : undefined;
  }

  /** The signal stops the crawl, or with `keepRunning` only the watch. */
  async untilHalted(signal: AbortSignal, { keepRunning = false } = {}): Promise<HaltedState> {
    signal.addEventListener('abort', this.stopping.notify);
    for (; ; await this.stopping.wait(signal.aborted ? SWEEP_MS : this.sweepMs)) {
      if (signal.aborted && keepRunning) return 'stopped';
      if (signal.aborted) await this.crawl.steering.change({ state: 'stopped', from: ['running', 'paused'] });
      const state = await this.haltedState();
      if (state) return state;
    }
  }

  /** Runs `work`, and calls it off if the crawl goes on or the signal fires. */
  async whileFinished(work: (signal: AbortSignal) => Promise<void>, signal: AbortSignal): Promise<void> {
    const over = new AbortController();
    const either = AbortSignal.any([signal, over.signal]);
    const watch = async (): Promise<void> => {
      do await sleep(SWEEP_MS, either);
      while (!either.aborted && (await this.crawl.inspection.snapshot()).state === 'finished');
    };
    await Promise.all([work(either), watch()].map((task) => task.finally(() => over.abort())));
  }

  /** An indexer leaves a finished crawl only when it has caught up. */
  async untilIndexersLeave(signal: AbortSignal): Promise<void> {
    const isIndexing = async (): Promise<boolean> =>
      (await this.crawl.processes.alive()).some(({ role }) => role === 'indexer');
    while (!signal.aborted && (await isIndexing())) await sleep(SWEEP_MS, signal);
  }

  async leave(): Promise<void> {
    await this.frontier.close();
    await this.heartbeat.leave();
  }
}
