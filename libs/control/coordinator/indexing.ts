import { sleep } from '../../base/index.ts';
import { type CrawlFolder, listLogs } from '../../storage/index.ts';
import type { Supervisor } from './supervisor.ts';

/** A crawl that is over this soon, with so little log, is indexed in less time than an indexer takes to start. */
const SHORT_MS = 1500;
const SMALL_BYTES = 50_000;
const REPORT_MS = 500;

const loadIndexing = () => import('../../search/indexing/index.ts');

/** Has a crawl indexed as it runs. Returns what to call once it is finished, which resolves when the index is whole. */
export function indexAlongside(supervisor: Supervisor, folder: CrawlFolder, signal: AbortSignal): () => Promise<void> {
  let indexerDone: Promise<void> | undefined;
  const spawnIndexer = (): Promise<void> => {
    indexerDone ??= supervisor.spawn('indexer');
    return indexerDone;
  };
  const timer = setTimeout(spawnIndexer, SHORT_MS).unref();
  return async () => {
    clearTimeout(timer);
    if (indexerDone) return indexerDone;
    const { indexLag, openIndexer } = await loadIndexing();
    if ((await indexLag(folder)) > SMALL_BYTES) return spawnIndexer();
    const indexer = await openIndexer(folder, { threads: 1 });
    await indexer.catchUp({ signal }).finally(() => indexer.close());
  };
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
