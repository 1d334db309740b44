import { sleep } from '../../base/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';
import type { Supervisor } from './supervisor.ts';

/** A crawl that is over this soon, with so little log, is indexed in less time than an indexer takes to start. */
const SHORT_MS = 1500;
const SMALL_BYTES = 50_000;
const REPORT_MS = 500;

const indexing = () => import('../../search/indexing/index.ts');

/** Has a crawl indexed as it runs. Returns what to call once it is finished, which resolves when the index is whole. */
export function indexBeside(crew: Supervisor, folder: CrawlFolder, signal: AbortSignal): () => Promise<void> {
  let post: Promise<void> | undefined;
  const hire = (): Promise<void> => {
    post ??= crew.spawn('indexer');
    return post;
  };
  const timer = setTimeout(hire, SHORT_MS).unref();
  return async () => {
    clearTimeout(timer);
    if (post) return post;
    const { indexLag, openIndexer } = await indexing();
    if ((await indexLag(folder)) > SMALL_BYTES) return hire();
    const indexer = await openIndexer(folder, { threads: 1 });
    await indexer.catchUp({ signal }).finally(() => indexer.close());
  };
}

/** Waits for `work`, and says meanwhile how many bytes of the page logs are not indexed yet. */
export async function reportingLag(
  folder: CrawlFolder,
  work: Promise<void>,
  report: (bytes: number) => void,
): Promise<void> {
  const done = new AbortController();
  const poll = async (): Promise<void> => {
    for (await sleep(REPORT_MS, done.signal); !done.signal.aborted; await sleep(REPORT_MS, done.signal)) {
      const bytes = await (await indexing()).indexLag(folder).catch(() => 0);
      if (!done.signal.aborted) report(bytes);
    }
  };
  void poll();
  await work.finally(() => done.abort());
}
