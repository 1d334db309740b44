import type { Logger } from 'pino';
import { messageOf, sleep, unlessAborted } from '../../base/index.ts';
import { settingsOf } from '../../config/index.ts';
import { type CrawlFolder, readCompaction, StoreError, updateLookup } from '../../storage/index.ts';
import type { CrawlHandle } from '../crawl.ts';

const TICK_MS = 2000;
/** Each task rests this many times as long as it took, which bounds the share of a core that it costs. */
const REST = { lookup: 10, compaction: 4 } as const;
const RETRY_MS = 60_000;
/** Readers have moved on from the files that a compaction replaced by then. */
const GRACE_MS = 60_000;
const CLOSE_MS = 3000;

const loadStorage = () => import('../../storage/compaction/index.ts');

/** Keeps the look-up index near the logs' ends, and compacts a continuous crawl. Fetching waits for neither. */
export class LogUpkeep {
  private readonly crawl: CrawlHandle;
  private readonly folder: CrawlFolder;
  private readonly log: Logger;
  private readonly closing = new AbortController();
  private readonly loops: Promise<unknown>;
  /** The last compaction, and when what it replaced may go. Infinity once that has gone. */
  private retired = { generation: 0, removeAt: Infinity };

  constructor(crawl: CrawlHandle, folder: CrawlFolder, log: Logger) {
    this.crawl = crawl;
    this.folder = folder.reopen();
    this.log = log;
    this.loops = Promise.all([
      this.repeat(REST.lookup, () => updateLookup(this.folder, this.closing.signal)),
      this.repeat(REST.compaction, () => this.compactIfDue()),
    ]);
  }

  /** It abandons a compaction that is under way, and does not wait long for a task that Redis or the store holds up. */
  async close(): Promise<void> {
    this.closing.abort();
    await unlessAborted(AbortSignal.timeout(CLOSE_MS), this.finish());
  }

  private async finish(): Promise<void> {
    await this.loops;
    if (this.retired.removeAt < Infinity) await this.removeRetired().catch(this.warn);
  }

  private async repeat(rest: number, task: () => Promise<void>): Promise<void> {
    const { signal } = this.closing;
    for (let waitMs = TICK_MS; ; ) {
      await sleep(waitMs, signal);
      if (signal.aborted) return;
      const startedAt = performance.now();
      try {
        await task();
        waitMs = Math.max(TICK_MS, rest * (performance.now() - startedAt));
      } catch (error) {
        if (!signal.aborted) this.warn(error);
        waitMs = Math.max(RETRY_MS, rest * (performance.now() - startedAt));
      }
    }
  }

  private async compactIfDue(): Promise<void> {
    const { crawl, folder } = this;
    const snapshot = await unlessAborted(this.closing.signal, crawl.inspection.snapshot());
    if (!snapshot) return;
    const { options, state } = snapshot;
    const settings = settingsOf(options);
    await this.noteGeneration();
    if (performance.now() >= this.retired.removeAt) await this.removeRetired();
    if (settings.recrawl === 'off' || state !== 'running') return;
    const { compactLogs, retentionOf } = await import('../compaction/index.ts');
    const retention = retentionOf(settings);
    if (!(await (await loadStorage()).isCompactionDue(folder, retention))) return;
    const report = await compactLogs(crawl, folder, { retention, signal: this.closing.signal });
    if (report) this.log.debug(report, 'Compacted the logs.');
    await this.noteGeneration();
  }

  /** Another process may have compacted. */
  private async noteGeneration(): Promise<void> {
    const { generation } = await readCompaction(this.folder);
    if (generation !== this.retired.generation) this.retired = { generation, removeAt: performance.now() + GRACE_MS };
  }

  private async removeRetired(): Promise<void> {
    await (await loadStorage()).removeRetired(this.folder);
    this.retired.removeAt = Infinity;
  }

  private readonly warn = (error: unknown): void => {
    // The workers say what is wrong with a store.
    if (!(error instanceof StoreError))
      this.log.warn(`The logs' upkeep failed, and is tried again. ${messageOf(error)}`);
  };
}
