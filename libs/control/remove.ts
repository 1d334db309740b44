import type { Logger } from 'pino';
import { sleep } from '../base/index.ts';
import { findCrawl, type RedisClient, removeCrawl } from '../frontier/index.ts';
import { removeFromOpenSearch } from '../search/engine/index.ts';
import { CrawlFolder, MANIFEST, tryLock } from '../storage/index.ts';
import { crawlHandle } from './crawl.ts';
import { type Backends, withRedis } from './locate.ts';
import { livePrivateUrl } from './private-redis.ts';
import { dismiss } from './recover.ts';
import { findById, findShared, originalInStore, SharedStateOfOriginal } from './renamed.ts';
import { findFiles } from './store-address.ts';

async function markDeleted(redis: RedisClient, folder: CrawlFolder): Promise<void> {
  const crawl = crawlHandle(redis, (await findById(redis, folder)) ?? folder);
  await crawl.steering.change({ state: 'deleted', from: ['running', 'paused', 'finished'] });
}

/** A copy's removal leaves the original's state alone. */
async function removeSharedState(redis: RedisClient, data: string, name: string): Promise<void> {
  const found = await findShared(redis, data, name).catch((error: unknown) => {
    if (!(error instanceof SharedStateOfOriginal)) throw error;
  });
  await (found ? dismiss(crawlHandle(redis, found)) : removeCrawl(redis, name));
}

/** Takes both of the folder's locks, sending away a `weft crawl` that holds them. Returns their release. */
async function vacate(folder: CrawlFolder): Promise<() => void> {
  const releases: (() => void)[] = [];
  for (const name of ['crawl', 'redis'] as const) {
    let release = await tryLock(folder, name);
    for (; !release; release = await tryLock(folder, name)) {
      const url = await livePrivateUrl(folder);
      // Its Redis may not be up yet, or no longer.
      if (url) await withRedis(url, (redis) => markDeleted(redis, folder)).catch(() => {});
      await sleep(100);
    }
    releases.push(release);
  }
  return () => {
    for (const release of releases) release();
  };
}

/** The crawl's folder here, or else its files in the store that Redis or the user names. */
export async function filesOf({ data, redis: url, store }: Backends, name: string): Promise<CrawlFolder | undefined> {
  const here = await CrawlFolder.find(data, name);
  const askRedis = async (redis: RedisClient): Promise<CrawlFolder | undefined> => {
    const found = await findCrawl(redis, name);
    return found && findFiles(crawlHandle(redis, found), data);
  };
  // A folder that leads to a store may be left from an earlier crawl of the name.
  const named = url && (!here || here.store) ? await withRedis(url, askRedis) : undefined;
  return named ?? here ?? CrawlFolder.find(data, name, store);
}

/** Ends a crawl, and removes its keys and its index in OpenSearch. Its folder is deleted, or with `keepFiles` moved to the path that is returned. */
export async function removeEverywhere(
  place: Backends,
  name: string,
  keepFiles: boolean,
  log: Logger,
): Promise<string | undefined> {
  const { redis: url } = place;
  const folder = await filesOf(place, name);
  // Nothing is touched unless the store answers, and the way to it is kept here until its objects are gone.
  await folder?.s3?.text(MANIFEST);
  await folder?.keepHere();
  if (url) await withRedis(url, (redis) => removeSharedState(redis, place.data, name));
  if (!folder) return undefined;
  const release = await vacate(folder);
  try {
    const ownsObjects = !(await originalInStore(folder));
    if (ownsObjects) await removeFromOpenSearch(folder, place.opensearch, (message) => log.warn(message));
    if (keepFiles) {
      if (ownsObjects) await folder.s3?.releaseName();
      return await folder.setAside();
    }
    await (ownsObjects ? folder.remove() : folder.removeHere());
    return undefined;
  } finally {
    release();
  }
}
