import { codeOf, Notifier, onAbort } from '../../base/index.ts';
import { type CrawlState, consumeQueue } from '../../frontier/index.ts';
import { IndexDiskError, type Indexer, openIndexer } from '../../search/indexing/index.ts';
import { StoreError, storeTroubleOf } from '../../storage/index.ts';
import { HEARTBEAT_MS, Heartbeat } from '../heartbeat.ts';
import type { ServedCrawl } from '../serve.ts';

const RETRY_MS = 2000;
/** Makes up for a job that was lost. */
const IDLE_MS = 60_000;

const isDiskFull = (error: unknown): boolean => error instanceof IndexDiskError || codeOf(error) === 'ENOSPC';

/** One indexer's time on one crawl. The index has its own checkpoint, so a job only says "look". */
class IndexerSession {
  private readonly served: ServedCrawl;
  private readonly threads: number;
  private readonly heartbeat: Heartbeat;
  private readonly halt = new AbortController();
  private readonly work = new Notifier();
  private indexer: Indexer | undefined;
  /** What indexing is waiting out. */
  private trouble: string | undefined;
  /** The latest pass over the logs. It never rejects. */
  private pass: Promise<unknown> = Promise.resolve();

  constructor(served: ServedCrawl, threads: number) {
    this.served = served;
    this.threads = threads;
    this.heartbeat = new Heartbeat(served.crawl, 'indexer');
  }

  async run(signal: AbortSignal): Promise<CrawlState> {
    await this.heartbeat.beat();
    const unhook = onAbort(signal, () => this.halt.abort());
    try {
      if (this.heartbeat.state !== 'deleted') await this.follow();
      return this.heartbeat.state;
    } finally {
      unhook();
      await this.indexer?.close();
      await this.heartbeat.leave();
    }
  }

  /** Indexing and the heartbeat go on side by side, until either ends. */
  private async follow(): Promise<void> {
    const { crawl } = this.served;
    // A job stays active for the pass in hand, so that the wake-ups for its log do not pile up meanwhile.
    const consumer = consumeQueue(crawl.partitions.home, 'index', 1, async () => {
      this.work.notify();
      await this.pass;
    });
    const loops = [this.keepIndexing(), this.keepBeating()].map((loop) => loop.finally(() => this.halt.abort()));
    await Promise.allSettled(loops);
    await consumer.close();
    await Promise.all(loops);
  }

  /** Returns after a whole pass that began when the crawl was over. */
  private async keepIndexing(): Promise<void> {
    onAbort(this.halt.signal, this.work.notify);
    while (!this.halt.signal.aborted) {
      const wasOver = !this.heartbeat.isCrawlLive;
      const pass = this.catchUp();
      this.pass = pass.catch(() => {});
      await pass;
      if (wasOver && !this.heartbeat.isCrawlLive && !this.trouble) return;
      await this.work.wait(this.trouble ? RETRY_MS : IDLE_MS);
    }
  }

  private async catchUp(): Promise<void> {
    try {
      // Opening writes too, so a full disk is waited out there as well.
      this.indexer ??= await openIndexer(this.served.folder, { threads: this.threads });
      await this.indexer.catchUp({ signal: this.halt.signal });
      this.trouble = undefined;
    } catch (error) {
      const ofStore = storeTroubleOf(error);
      if (!ofStore && !isDiskFull(error)) throw error;
      const trouble = ofStore ?? 'The disk is too full for the index.';
      const until = ofStore ? 'it works' : 'there is room';
      if (!this.trouble) this.served.log.warn(`${trouble} Indexing waits until ${until}.`);
      this.trouble = trouble;
    }
  }

  /** Returns when the crawl is stopped or deleted. A finished one is indexed to its end. */
  private async keepBeating(): Promise<void> {
    const { heartbeat, halt } = this;
    const news = new Notifier();
    heartbeat.listen(news.notify);
    onAbort(halt.signal, news.notify);
    for (;;) {
      await news.wait(HEARTBEAT_MS);
      if (halt.signal.aborted) return;
      await heartbeat.beat({ trouble: this.trouble });
      if (heartbeat.state === 'finished') this.work.notify();
      else if (!heartbeat.isCrawlLive) return;
    }
  }
}

export async function runIndexerSession(
  served: ServedCrawl,
  threads: number,
  signal: AbortSignal,
): Promise<CrawlState> {
  await served.folder.s3?.check().catch((error: unknown) => {
    if (!(error instanceof StoreError && error.isAway)) throw error;
  });
  return new IndexerSession(served, threads).run(signal);
}
