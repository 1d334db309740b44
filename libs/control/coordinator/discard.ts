import { findCrawl, type RedisClient } from '../../frontier/index.ts';
import { type CrawlFolder, listLogs } from '../../storage/index.ts';
import { crawlHandle } from '../crawl.ts';
import { withRedis } from '../locate.ts';
import { dismiss } from '../recover.ts';

/** False if another process has set the crawl going. */
async function dismissUnlessRunning(redis: RedisClient, folder: CrawlFolder): Promise<boolean> {
  const found = await findCrawl(redis, folder.name);
  if (found?.id !== folder.id) return true;
  if (found.state !== 'stopped') return false;
  await dismiss(crawlHandle(redis, found));
  return true;
}

/** Removes a crawl whose first start was refused. One that holds an outcome, or that another process runs, stays. */
export async function discardUnstarted(folder: CrawlFolder, sharedRedis: string | undefined): Promise<void> {
  if ((await listLogs(folder)).some(({ size }) => size > 0)) return;
  if (sharedRedis && !(await withRedis(sharedRedis, (redis) => dismissUnlessRunning(redis, folder)))) return;
  await folder.remove();
}
