import { Bell, nap } from '../../base/index.ts';
import { Frontier, type State } from '../../frontier/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';
import { Attendance, type Crawl, readStatus, type Status, upkeep } from '../index.ts';

const SWEEP_MS = 100;
const REPORT_MS = 500;

/** Watches a crawl. It holds nothing that another process could not take over. */
export class Monitor {
  private readonly crawl: Crawl;
  private readonly folder: CrawlFolder;
  private readonly frontier: Frontier;
  private readonly attendance: Attendance;
  private readonly bell = new Bell();
  private readonly onProgress: (status: Status) => void;
  private reportedAt = -Infinity;

  constructor(crawl: Crawl, folder: CrawlFolder, onProgress: (status: Status) => void) {
    this.crawl = crawl;
    this.folder = folder;
    this.onProgress = onProgress;
    this.frontier = new Frontier(crawl.scripts);
    this.attendance = new Attendance(crawl, 'coordinator');
  }

  async sweep(): Promise<{ state: State; leases: number }> {
    if (performance.now() - this.reportedAt >= REPORT_MS) {
      this.reportedAt = performance.now();
      await this.attendance.beat();
      this.onProgress(await readStatus(this.crawl, 1));
    }
    return upkeep(this.crawl, this.frontier, this.folder, this.attendance.asleep);
  }

  /** Returns when the crawl is finished, or is stopped with no turn left in hand. The signal stops it. */
  async untilHalted(signal: AbortSignal): Promise<State> {
    signal.addEventListener('abort', this.bell.ring);
    for (; ; await this.bell.wait(SWEEP_MS)) {
      if (signal.aborted) await this.crawl.steering.change({ state: 'stopped', from: ['running', 'paused'] });
      const { state, leases } = await this.sweep();
      if (state === 'finished' || state === 'deleted' || (state === 'stopped' && leases === 0)) return state;
    }
  }

  /** An indexer leaves a finished crawl only when it has caught up. */
  async untilIndexersLeave(signal: AbortSignal): Promise<void> {
    const isIndexing = async (): Promise<boolean> =>
      (await this.crawl.roll.alive()).some(({ role }) => role === 'indexer');
    while (!signal.aborted && (await isIndexing())) await nap(SWEEP_MS, signal);
  }

  async leave(): Promise<void> {
    await this.frontier.close();
    await this.attendance.leave();
  }
}
