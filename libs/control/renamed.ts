// A folder's id ties it to its state in Redis. Its name may have changed since, and it may have been copied.
import { stat } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { UserError } from '../base/index.ts';
import { type FoundCrawl, findCrawl, listCrawls, type RedisClient, renameCrawl } from '../frontier/index.ts';
import { CrawlFolder, foldersWithId } from '../storage/index.ts';
import { crawlHandle } from './crawl.ts';

/** Where the folder lay when its private Redis last ran. A rename keeps the inode, and a restore keeps the path. */
const HOME_FILE = 'home.txt';

const homeOf = async ({ path }: CrawlFolder): Promise<string[]> => [path, String((await stat(path)).ino)];

/** Notes that this very folder runs the crawl. It matters only with a store, which its copies would write to as well. */
export async function noteHome(folder: CrawlFolder): Promise<void> {
  if (folder.store) await folder.put(HOME_FILE, `${(await homeOf(folder)).join('\n')}\n`);
}

/** The path of the folder that this one is a copy of, if the two lead to the same objects in a store. */
export async function originalInStore(folder: CrawlFolder): Promise<string | undefined> {
  if (!folder.store) return undefined;
  const [path, inode] = (await folder.text(HOME_FILE))?.split('\n') ?? [];
  if (path) {
    const [ownPath, ownInode] = await homeOf(folder);
    return path === ownPath || inode === ownInode ? undefined : path;
  }
  const storedName = basename(folder.store);
  const twins = folder.name === storedName ? [] : await foldersWithId(dirname(folder.path), folder.id);
  return twins.find(({ name }) => name === storedName)?.path;
}

/** A copy's Redis would take the original's committed turns for lost, and void them in the store that both use. */
export async function refuseCopyInStore(folder: CrawlFolder): Promise<void> {
  const original = await originalInStore(folder);
  if (!original) return;
  const fix = `It can be exported and searched. If the original is gone, remove ${folder.pathOf(HOME_FILE)}`;
  throw new UserError(`${folder.path} is a copy of ${original}, and only one may write to ${folder.store}. ${fix}.`);
}

/** The folder's state, under whatever name this Redis has it. */
export async function findById(redis: RedisClient, folder: CrawlFolder): Promise<FoundCrawl | undefined> {
  const named = await findCrawl(redis, folder.name);
  if (named?.id === folder.id) return named;
  // Another crawl, of a newer format, is not this one's trouble.
  const others = (await listCrawls(redis)).map((name) => findCrawl(redis, name).catch(() => undefined));
  return (await Promise.all(others)).find((other) => other?.id === folder.id);
}

/** For the process that has just started the folder's private Redis, which nothing else uses yet. */
export async function renamePrivateState(redis: RedisClient, folder: CrawlFolder): Promise<void> {
  const found = await findById(redis, folder);
  if (found && found.name !== folder.name) await renameCrawl(redis, found.name, folder.name);
}

/** A copy has no state of its own on a shared Redis, and must not take the original's. */
export class SharedStateOfOriginal extends UserError {}

/**
 * The crawl that a shared Redis holds for this name, after a renamed folder's state has followed it. A state that is
 * being served stays under its earlier name.
 */
export async function findShared(redis: RedisClient, data: string, name: string): Promise<FoundCrawl | undefined> {
  const named = await findCrawl(redis, name);
  const folder = named ? undefined : await CrawlFolder.find(data, name);
  const found = folder && (await findById(redis, folder));
  if (!found) return named;
  if ((await CrawlFolder.find(data, found.name))?.id === found.id) {
    const fix = `The copy can be exported, searched and used as a --baseline. For the rest, name ${found.name}`;
    throw new SharedStateOfOriginal(`${name} is a copy of ${found.name}, whose state is on a shared Redis. ${fix}.`);
  }
  if ((await crawlHandle(redis, found).processes.alive()).length > 0) return found;
  await renameCrawl(redis, found.name, name);
  return findCrawl(redis, name);
}
