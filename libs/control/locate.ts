// Finds the Redis that holds a crawl: the shared one that was given, or the private one in the crawl's folder.
import { messageOf, sleep, UsageError, UserError } from '../base/index.ts';
import type { MachineSettings } from '../config/index.ts';
import {
  CrawlGone,
  connectRedis,
  describeRedis,
  isOutage,
  listCrawls,
  type RedisClient,
  RedisUnreachable,
} from '../frontier/index.ts';
import { CrawlFolder, chooseName, hasStoreCredentials, listFolders, listStore } from '../storage/index.ts';
import { type CrawlHandle, crawlHandle } from './crawl.ts';
import { PRIVATE_DIRECTORY } from './private-directory.ts';
import { livePrivateUrl, ownRedis } from './private-redis.ts';
import { markAbandoned } from './recover.ts';
import { findById, findShared, renamePrivateState } from './renamed.ts';
import { findFiles } from './store-address.ts';

export type Backends = Pick<MachineSettings, 'data' | 'redis'> & Partial<Pick<MachineSettings, 'store' | 'opensearch'>>;

/** Runs `use` on a connection of its own, which fails rather than waits when Redis is away. */
export async function withRedis<T>(url: string, use: (redis: RedisClient) => Promise<T>): Promise<T> {
  const redis = await connectRedis(url);
  try {
    return await use(redis);
  } catch (error) {
    if (!isOutage(redis, error)) throw error;
    throw new RedisUnreachable(
      `Lost the connection to Redis at ${describeRedis(url)} (${messageOf(error)}). Try again.`,
    );
  } finally {
    redis.disconnect();
  }
}

export async function crawlNames({ data, redis, store }: Backends): Promise<string[]> {
  const names = [...(await listFolders(data)), ...(redis ? await withRedis(redis, listCrawls) : [])];
  if (store) {
    // A renamed folder still leads to the objects under its first name.
    const folders = await Promise.all(names.map((name) => CrawlFolder.find(data, name).catch(() => undefined)));
    const homes = new Set(folders.map((folder) => folder?.store));
    names.push(...(await listStore(store)).filter((name) => !homes.has(`${store}/${name}`)));
  }
  return [...new Set(names)].sort();
}

/** The crawl that a start would resume or replace: the one on this machine, or else the one in the store. */
export async function existingCrawl(
  { data, store }: Backends,
  name: string,
  fresh: boolean,
): Promise<CrawlFolder | undefined> {
  const folder = await CrawlFolder.find(data, name, store);
  if (!folder || !store || folder.store === `${store}/${name}`) return folder;
  // A renamed folder keeps its objects under its first name.
  if (!fresh && folder.storeRoot === store) return folder;
  if (!fresh) {
    const where = folder.store ?? folder.path;
    throw new UsageError(`The crawl ${name} keeps its pages in ${where}. Leave out --store, or give another --name.`);
  }
  // The earlier crawl goes only if the new one can start.
  await CrawlFolder.checkVacant(store, name);
  return folder;
}

export interface LocatedCrawl {
  readonly crawl: CrawlHandle;
  /** Missing on a machine that has only the Redis, and no access to a store. */
  readonly folder: CrawlFolder | undefined;
  /** Its private Redis was started for this look alone, so nothing else runs. */
  readonly isIdle: boolean;
}

async function withPrivate<T>(folder: CrawlFolder, use: (located: LocatedCrawl) => Promise<T>): Promise<T> {
  // The process whose Redis this one attaches to may be just starting it, or just ending.
  for (const deadline = performance.now() + 10_000; ; await sleep(50)) {
    const server = await ownRedis(folder);
    const url = server?.url ?? (await livePrivateUrl(folder));
    try {
      return await withRedis(url ?? 'unix:///', async (redis) => {
        if (server) await renamePrivateState(redis, folder);
        const found = await findById(redis, folder);
        if (!found) throw new CrawlGone(folder.name);
        const crawl = crawlHandle(redis, found);
        if (server) await markAbandoned(crawl, folder);
        const result = await use({ crawl, folder, isIdle: server !== undefined });
        // New seeds or a retry may have set it running, with nothing to run it.
        if (server) await markAbandoned(crawl, folder);
        return result;
      });
    } catch (error) {
      const isPassing = error instanceof CrawlGone || error instanceof RedisUnreachable;
      if (server || !isPassing || performance.now() > deadline) throw error;
    } finally {
      await server?.stop();
    }
  }
}

/** A machine with no credentials for the crawl's store can still do what needs only Redis. */
async function findReadableFiles(crawl: CrawlHandle, data: string): Promise<CrawlFolder | undefined> {
  const folder = await findFiles(crawl, data);
  return folder?.store && !(await hasStoreCredentials()) ? undefined : folder;
}

/** Runs `use` on a crawl, wherever its state is. `use` may be run again if a private Redis ends beneath it. */
export async function withCrawl<T>(
  place: Backends,
  given: string | undefined,
  use: (located: LocatedCrawl) => Promise<T>,
): Promise<T> {
  const name = chooseName(given, await crawlNames({ ...place, store: undefined }), place.data);
  const folder = await CrawlFolder.find(place.data, name);
  if (folder && (await folder.has(PRIVATE_DIRECTORY))) return withPrivate(folder, use);
  if (!place.redis) throw new UsageError(`The crawl ${name} keeps its state on a shared Redis. Give --redis URL.`);
  return withRedis(place.redis, async (redis) => {
    const found = await findShared(redis, place.data, name);
    if (!found) throw new CrawlGone(name);
    const crawl = crawlHandle(redis, found);
    const files = folder?.id === found.id ? folder : await findReadableFiles(crawl, place.data);
    return use({ crawl, folder: files, isIdle: false });
  });
}

/** The crawl's folder, for what cannot be done without it. */
export function requireFolder({ crawl, folder }: LocatedCrawl): CrawlFolder {
  if (folder) return folder;
  throw new UserError(`The folder of the crawl ${crawl.name} is not here. Give --data the coordinator's data folder.`);
}
