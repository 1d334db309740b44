import type { Logger } from 'pino';
import type { CrawlFolder } from '../../storage/index.ts';
import type { CrawlHandle } from '../crawl.ts';
import type { Scheduler } from './scheduler.ts';

/** Runs a scheduler beside a coordinator, from when --recrawl is first seen to be on. Other crawls never load it. */
export class Recrawling {
  /** Rejects if the scheduler cannot go on. */
  readonly failed: Promise<never>;
  private readonly open: () => Promise<Scheduler>;
  private readonly stopping = new AbortController();
  private running: Promise<Scheduler> | undefined;
  private fail: (error: unknown) => void = () => {};

  constructor(crawl: CrawlHandle, folder: CrawlFolder, log: Logger) {
    this.open = async () => new (await import('./scheduler.ts')).Scheduler(crawl, folder, log);
    this.failed = new Promise((_, reject) => {
      this.fail = reject;
    });
    this.failed.catch(() => {});
  }

  /** Calling it again changes nothing. */
  start(): void {
    if (this.running) return;
    this.running = this.run();
    this.running.catch(this.fail);
  }

  /** Call it once the crawl has halted. It lists the last changes, unless the crawl is being deleted. */
  async finish({ isDeleted = false } = {}): Promise<void> {
    this.stopping.abort();
    const scheduler = await this.running;
    if (!isDeleted) await scheduler?.finish();
  }

  /** It does not wait, since a step may be waiting for Redis. */
  close(): void {
    this.stopping.abort();
    this.running?.then((scheduler) => scheduler.close()).catch(() => {});
  }

  private async run(): Promise<Scheduler> {
    const scheduler = await this.open();
    try {
      await scheduler.run(this.stopping.signal);
    } catch (error) {
      scheduler.close();
      throw error;
    }
    return scheduler;
  }
}
