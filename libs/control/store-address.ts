// A crawl's store is named in Redis, so that its processes cannot disagree on where pages go.
import { CrawlFolder } from '../storage/index.ts';
import type { CrawlHandle } from './crawl.ts';

export async function announceStore(crawl: CrawlHandle, { store }: CrawlFolder): Promise<void> {
  const { home } = crawl.partitions;
  if (store) await home.ask((redis) => redis.hset(home.keys.crawl, 'store', store));
}

/** The crawl's folder in `data`, or else the way to its store. Undefined if its files are only on another machine. */
export async function findFiles(crawl: CrawlHandle, data: string): Promise<CrawlFolder | undefined> {
  const folder = await CrawlFolder.find(data, crawl.name);
  if (folder?.id === crawl.id) return folder;
  const { redis, keys } = crawl.partitions.home;
  const [id, store] = await redis.hmget(keys.crawl, 'id', 'store');
  return store && id === crawl.id ? CrawlFolder.inStore(data, crawl, store) : undefined;
}
