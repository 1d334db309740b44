import { codeOf, Notifier, onAbort } from '../../base/index.ts';
import { type CrawlState, consumeQueue } from '../../frontier/index.ts';
import {
  engineOf,
  type Indexer,
  linkToOpenSearch,
  OpenSearchError,
  readLink,
  type SearchEngine,
} from '../../search/engine/index.ts';
import { IndexDiskError } from '../../search/indexing/index.ts';
import { StoreError } from '../../storage/index.ts';
import { HEARTBEAT_MS, Heartbeat } from '../heartbeat.ts';
import type { ServedCrawl } from '../serve.ts';
import { teamOf } from './team.ts';

const RETRY_MS = 2000;
/** Makes up for a job that was lost. */
const IDLE_MS = 60_000;
/** A job wakes one indexer. Where they share the work, the others look for themselves. */
const SHARING_IDLE_MS = 3000;

/** What an indexer is told by its own machine. */
export interface IndexerMachine {
  readonly threads: number;
  readonly opensearch?: string | undefined;
}

/** The sentences for an error that indexing waits out. */
function troubleOf(error: unknown): string | undefined {
  if (error instanceof StoreError || error instanceof OpenSearchError) {
    return `${error.message} Indexing waits until it works.`;
  }
  const isDiskFull = error instanceof IndexDiskError || codeOf(error) === 'ENOSPC';
  return isDiskFull ? 'The disk is too full for the index. Indexing waits until there is room.' : undefined;
}

/** One indexer's time on one crawl. The index has its own checkpoint, so a job only says "look". */
class IndexerSession {
  private readonly served: ServedCrawl;
  private readonly machine: IndexerMachine;
  private readonly heartbeat: Heartbeat;
  private readonly halt = new AbortController();
  private readonly work = new Notifier();
  private engine: SearchEngine | undefined;
  private indexer: Indexer | undefined;
  /** What indexing is waiting out. */
  private trouble: string | undefined;
  /** The latest pass over the logs. It never rejects. */
  private pass: Promise<unknown> = Promise.resolve();

  constructor(served: ServedCrawl, machine: IndexerMachine) {
    this.served = served;
    this.machine = machine;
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
      const idleMs = this.engine?.indexName ? SHARING_IDLE_MS : IDLE_MS;
      await this.work.wait(this.trouble ? RETRY_MS : idleMs);
    }
  }

  private async catchUp(): Promise<void> {
    try {
      // Opening writes too, so a full disk is waited out there as well.
      const indexer = await this.currentIndexer();
      await indexer.catchUp({
        signal: this.halt.signal,
        onProgress: ({ indexed }) => {
          if (indexed > 0) this.trouble = undefined;
        },
      });
      this.trouble = undefined;
    } catch (error) {
      const trouble = troubleOf(error);
      if (!trouble) throw error;
      if (!this.trouble) this.served.log.warn(trouble);
      this.trouble = trouble;
    }
  }

  /** A crawl may move to OpenSearch while it runs. An indexer that was given one moves it there. */
  private async currentIndexer(): Promise<Indexer> {
    if (this.indexer && this.engine?.indexName) return this.indexer;
    const { crawl, folder, log } = this.served;
    const { threads, opensearch } = this.machine;
    if (opensearch && !(await readLink(folder))) await linkToOpenSearch(folder, opensearch);
    const engine = await engineOf(folder, opensearch);
    if (this.indexer && !engine.indexName) return this.indexer;
    const team = teamOf(crawl, this.heartbeat.id);
    const indexer = await engine.openIndexer({ threads, team, warn: (message) => log.warn(message) });
    await this.indexer?.close();
    this.engine = engine;
    this.indexer = indexer;
    return indexer;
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
  machine: IndexerMachine,
  signal: AbortSignal,
): Promise<CrawlState> {
  await served.folder.s3?.check().catch((error: unknown) => {
    if (!(error instanceof StoreError && error.isAway)) throw error;
  });
  return new IndexerSession(served, machine).run(signal);
}
