// Finds the Redis that holds a crawl: the shared one that was given, or the private one in the crawl's folder.
import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Redis } from 'ioredis';
import { messageOf, sleep, UsageError, UserError } from '../base/index.ts';
import { type MachineSettings, PACKAGE_ROOT } from '../config/index.ts';
import {
  CrawlGone,
  connectRedis,
  describeRedis,
  findCrawl,
  listCrawls,
  type PrivateRedis,
  startPrivateRedis,
} from '../frontier/index.ts';
import { CrawlFolder, chooseName, listFolders, listStore, storeAccess, tryLock } from '../storage/index.ts';
import { type CrawlHandle, crawlHandle, findFiles, markAbandoned } from './index.ts';

export type Backends = Pick<MachineSettings, 'data' | 'redis'> & Partial<Pick<MachineSettings, 'store'>>;

export const PRIVATE_DIRECTORY = 'redis';

function onPath(program: string): string | undefined {
  // `npm run setup` puts a server in .tools when the system has none, or one that is too old.
  const directories = [join(PACKAGE_ROOT, '.tools', 'redis', 'bin'), ...(process.env.PATH ?? '').split(delimiter)];
  return directories
    .map((directory) => join(directory, program))
    .find((path) => {
      try {
        return accessSync(path, constants.X_OK) === undefined;
      } catch {
        return false;
      }
    });
}

export function redisProgram(): string {
  const program = onPath('redis-server') ?? onPath('valkey-server');
  if (program) return program;
  const installs = {
    'apt-get': 'sudo apt-get install redis-server',
    dnf: 'sudo dnf install valkey',
    brew: 'brew install redis',
    micromamba: 'micromamba install -c conda-forge redis-server',
  };
  const [, line = installs['apt-get']] = Object.entries(installs).find(([manager]) => onPath(manager)) ?? [];
  throw new UserError(`Neither redis-server nor valkey-server is on PATH. Give --redis URL, or install one: ${line}`);
}

/** Starts the folder's private Redis, unless another process runs it. */
export async function ownRedis(folder: CrawlFolder, onRestart?: () => void): Promise<PrivateRedis | undefined> {
  const program = redisProgram();
  const release = await tryLock(folder, 'redis');
  if (!release) return undefined;
  try {
    const server = await startPrivateRedis(program, folder.pathOf(PRIVATE_DIRECTORY), onRestart);
    return { url: server.url, stop: () => server.stop().finally(release) };
  } catch (error) {
    release();
    throw error;
  }
}

/** The address of the folder's private Redis, as of its last start. */
export async function privateUrl(folder: CrawlFolder): Promise<string | undefined> {
  const socket = await folder.text(`${PRIVATE_DIRECTORY}/socket`);
  return socket && `unix://${socket}`;
}

/** Runs `use` on a connection of its own, which fails rather than waits when Redis is away. */
export async function withRedis<T>(url: string, use: (redis: Redis) => Promise<T>): Promise<T> {
  const redis = await connectRedis(url, false);
  try {
    return await use(redis);
  } catch (error) {
    if (redis.status === 'ready') throw error;
    throw new UserError(`Lost the connection to Redis at ${describeRedis(url)} (${messageOf(error)}). Try again.`);
  } finally {
    redis.disconnect();
  }
}

export async function crawlNames({ data, redis, store }: Backends): Promise<string[]> {
  const names = [...(await listFolders(data)), ...(redis ? await withRedis(redis, listCrawls) : [])];
  if (store) names.push(...(await listStore(store)));
  return [...new Set(names)].sort();
}

/** The crawl that a start would resume or replace: the one on this machine, or else the one in the store. */
export async function earlierCrawl(
  { data, store }: Backends,
  name: string,
  fresh: boolean,
): Promise<CrawlFolder | undefined> {
  const folder = await CrawlFolder.find(data, name, store);
  if (!folder || !store || folder.store === `${store}/${name}`) return folder;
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

async function withPrivate<T>(folder: CrawlFolder, use: (reached: LocatedCrawl) => Promise<T>): Promise<T> {
  // The process whose Redis this one attaches to may be just starting it, or just ending.
  for (const deadline = performance.now() + 10_000; ; await sleep(50)) {
    const server = await ownRedis(folder);
    const url = server?.url ?? (await privateUrl(folder));
    try {
      return await withRedis(url ?? 'unix:///', async (redis) => {
        if ((await findCrawl(redis, folder.name))?.id !== folder.id) throw new CrawlGone(folder.name);
        const crawl = crawlHandle(redis, folder);
        if (server) await markAbandoned(crawl, folder);
        const result = await use({ crawl, folder, isIdle: server !== undefined });
        // New seeds or a retry may have set it running, with nothing to run it.
        if (server) await markAbandoned(crawl, folder);
        return result;
      });
    } catch (error) {
      const isPassing = error instanceof CrawlGone || /^(Cannot reach|Lost the connection)/.test(messageOf(error));
      if (server || !isPassing || performance.now() > deadline) throw error;
    } finally {
      await server?.stop();
    }
  }
}

/** Runs `use` on a crawl, wherever its state is. `use` may be run again if a private Redis ends beneath it. */
export async function withCrawl<T>(
  place: Backends,
  given: string | undefined,
  use: (reached: LocatedCrawl) => Promise<T>,
): Promise<T> {
  const name = chooseName(given, await crawlNames({ ...place, store: undefined }), place.data);
  const folder = await CrawlFolder.find(place.data, name);
  if (folder && (await folder.has(PRIVATE_DIRECTORY))) return withPrivate(folder, use);
  if (!place.redis) throw new UsageError(`The crawl ${name} keeps its state on a shared Redis. Give --redis URL.`);
  return withRedis(place.redis, async (redis) => {
    const found = await findCrawl(redis, name);
    if (!found) throw new CrawlGone(name);
    const crawl = crawlHandle(redis, found);
    const files = folder?.id === found.id ? folder : storeAccess() && (await findFiles(crawl, place.data));
    return use({ crawl, folder: files, isIdle: false });
  });
}

/** The crawl's folder, for what cannot be done without it. */
export function requireFolder({ crawl, folder }: LocatedCrawl): CrawlFolder {
  if (folder) return folder;
  throw new UserError(`The folder of the crawl ${crawl.name} is not here. Give --data the coordinator's data folder.`);
}
