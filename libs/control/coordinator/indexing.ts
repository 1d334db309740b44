import { sleep, unlessAborted } from '../../base/index.ts';
import { engineOf, type SearchEngine } from '../../search/engine/index.ts';
import { type CrawlFolder, LogView } from '../../storage/index.ts';
import type { Supervisor } from './supervisor.ts';

/** A crawl that is over this soon, with so little log, is indexed in less time than an indexer takes to start. */
const SHORT_MS = 1500;
const SMALL_BYTES = 50_000;
const REPORT_MS = 500;

/** Has a crawl indexed as it runs. An indexer leaves when the crawl halts, so one that goes on needs another. */
export class LocalIndexing {
  private readonly supervisor: Supervisor;
  private readonly folder: CrawlFolder;
  private readonly opensearch: string | undefined;
  private readonly startedAt = performance.now();
  private indexerDone: Promise<void> | undefined;
  private hasIndex = false;

  constructor(supervisor: Supervisor, folder: CrawlFolder, opensearch: string | undefined) {
    this.supervisor = supervisor;
    this.folder = folder;
    this.opensearch = opensearch;
  }

  /** To be called now and then while the crawl runs. */
  keepUp(): void {
    if (performance.now() - this.startedAt >= SHORT_MS) void this.spawnIndexer();
  }

  /** For a finished crawl. Resolves when the index is whole, or when the signal fires. */
  async finish(signal: AbortSignal): Promise<void> {
    if (this.indexerDone) await unlessAborted(signal, this.indexerDone);
    if (signal.aborted) return;
    const engine = await engineOf(this.folder, this.opensearch);
    if (engine.indexName) return unlessAborted(signal, this.finishInOpenSearch(engine, signal));
    const lagBytes = await engine.lag();
    if (lagBytes > SMALL_BYTES) return unlessAborted(signal, this.spawnIndexer());
    if (lagBytes === 0 && this.hasIndex) return;
    const indexer = await engine.openIndexer({ threads: 1 });
    await indexer.catchUp({ signal }).finally(() => indexer.close());
    this.hasIndex = true;
  }

  /** Always in an indexer's process, which waits out an OpenSearch that is away and says so in the status. */
  private async finishInOpenSearch(engine: SearchEngine, signal: AbortSignal): Promise<void> {
    const isWhole = this.hasIndex && (await engine.lag().catch(() => undefined)) === 0;
    if (!isWhole && !signal.aborted) await this.spawnIndexer();
  }

  private spawnIndexer(): Promise<void> {
    this.indexerDone ??= this.supervisor.spawn('indexer').finally(() => {
      this.indexerDone = undefined;
      this.hasIndex = true;
    });
    return this.indexerDone;
  }
}

export interface IndexedPages {
  readonly indexed: number;
  readonly total: number;
}

/** Worked out from the share of the page logs that is indexed, since counting the rows of a large index is slow. */
async function indexedPages(folder: CrawlFolder, opensearch: string | undefined, total: number): Promise<IndexedPages> {
  const lagBytes = await (await engineOf(folder, opensearch)).lag();
  const { logs } = await LogView.of(folder);
  const logBytes = logs.reduce((sum, { size }) => sum + size, 0);
  return { indexed: Math.floor(total * (1 - lagBytes / Math.max(1, logBytes))), total };
}

/** Waits for `work`, and says meanwhile how many of the crawl's `total` pages are indexed. */
export async function reportIndexing(
  folder: CrawlFolder,
  opensearch: string | undefined,
  total: number,
  work: Promise<void>,
  report: (pages: IndexedPages) => void,
): Promise<void> {
  const done = new AbortController();
  const poll = async (): Promise<void> => {
    await sleep(REPORT_MS, done.signal);
    while (!done.signal.aborted) {
      const pages = await indexedPages(folder, opensearch, total).catch(() => undefined);
      if (pages && !done.signal.aborted) report(pages);
      await sleep(REPORT_MS, done.signal);
    }
  };
  void poll();
  await work.finally(() => done.abort());
}
