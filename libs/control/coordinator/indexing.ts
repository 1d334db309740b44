import { sleep, unlessAborted } from '../../base/index.ts';
import { type CrawlFolder, listLogs } from '../../storage/index.ts';
import type { Supervisor } from './supervisor.ts';

/** A crawl that is over this soon, with so little log, is indexed in less time than an indexer takes to start. */
const SHORT_MS = 1500;
const SMALL_BYTES = 50_000;
const REPORT_MS = 500;

const loadIndexing = () => import('../../search/indexing/index.ts');

/** Has a crawl indexed as it runs. An indexer leaves when the crawl halts, so one that goes on needs another. */
export class LocalIndexing {
  private readonly supervisor: Supervisor;
  private readonly folder: CrawlFolder;
  private readonly startedAt = performance.now();
  private indexerDone: Promise<void> | undefined;
  private hasIndex = false;

  constructor(supervisor: Supervisor, folder: CrawlFolder) {
    this.supervisor = supervisor;
    this.folder = folder;
  }

  /** To be called now and then while the crawl runs. */
  keepUp(): void {
    if (performance.now() - this.startedAt >= SHORT_MS) void this.spawnIndexer();
  }

  /** For a finished crawl. Resolves when the index is whole, or when the signal fires. */
  async finish(signal: AbortSignal): Promise<void> {
    if (this.indexerDone) await unlessAborted(signal, this.indexerDone);
    if (signal.aborted) return;
    const { indexLag, openIndexer } = await loadIndexing();
    const lagBytes = await indexLag(this.folder);
    if (lagBytes > SMALL_BYTES) return unlessAborted(signal, this.spawnIndexer());
    if (lagBytes === 0 && this.hasIndex) return;
    const indexer = await openIndexer(this.folder, { threads: 1 });
    await indexer.catchUp({ signal }).finally(() => indexer.close());
    this.hasIndex = true;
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
async function indexedPages(folder: CrawlFolder, total: number): Promise<IndexedPages> {
  const { indexLag } = await loadIndexing();
  const lagBytes = await indexLag(folder);
  const logs = await listLogs(folder);
  const logBytes = logs.reduce((sum, { size }) => sum + size, 0);
  return { indexed: Math.floor(total * (1 - lagBytes / Math.max(1, logBytes))), total };
}

/** Waits for `work`, and says meanwhile how many of the crawl's `total` pages are indexed. */
export async function reportIndexing(
  folder: CrawlFolder,
  total: number,
  work: Promise<void>,
  report: (pages: IndexedPages) => void,
): Promise<void> {
  const done = new AbortController();
  const poll = async (): Promise<void> => {
    await sleep(REPORT_MS, done.signal);
    while (!done.signal.aborted) {
      const pages = await indexedPages(folder, total).catch(() => undefined);
      if (pages && !done.signal.aborted) report(pages);
      await sleep(REPORT_MS, done.signal);
    }
  };
  void poll();
  await work.finally(() => done.abort());
}
