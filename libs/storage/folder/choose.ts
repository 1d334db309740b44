import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { UsageError, UserError } from '../../base/index.ts';
import { listStore, MANIFEST } from '../store/index.ts';
import { orIfMissing } from './disk.ts';
import { CrawlFolder } from './folder.ts';

/** The names of the crawls in a data folder. */
export async function listFolders(data: string): Promise<string[]> {
  const names = await readdir(data).catch(orIfMissing([]));
  const found = await Promise.all(names.map((name) => stat(join(data, name, MANIFEST)).catch(() => undefined)));
  return names.filter((_, index) => found[index]).sort();
}

/** The folders that hold one crawl, whatever they are called now. There are several if it was copied. */
export async function foldersWithId(data: string, id: string): Promise<CrawlFolder[]> {
  const names = await listFolders(data);
  const folders = await Promise.all(names.map((name) => CrawlFolder.find(data, name).catch(() => undefined)));
  return folders.flatMap((folder) => (folder?.id === id ? folder : []));
}

/** The name that was given, or the only one there is. */
export function chooseName(given: string | undefined, names: readonly string[], data: string): string {
  const [only, ...others] = names;
  if (given === undefined && only && others.length === 0) return only;
  if (given !== undefined && names.includes(given)) return given;
  if (names.length === 0)
    throw new UserError(`There is no crawl in ${data}. Start one with weft crawl URL, or give --data.`);
  const known = `${names.slice(0, 10).join(', ')}${names.length > 10 ? ', …' : ''}`;
  if (given === undefined) throw new UsageError(`Name the crawl: ${known}.`);
  throw new UserError(`There is no crawl named ${JSON.stringify(given)} in ${data}. There is: ${known}.`);
}

/** The crawl's folder on this machine. With none, `store` is searched too. */
export async function openFolder(data: string, given: string | undefined, store?: string): Promise<CrawlFolder> {
  const local = await listFolders(data);
  const isHere = given === undefined ? local.length > 0 : local.includes(given);
  const searchesStore = store && !isHere;
  const names = searchesStore ? [...new Set([...local, ...(await listStore(store))])].sort() : local;
  const name = chooseName(given, names, searchesStore ? `${data} or ${store}` : data);
  const folder = await CrawlFolder.find(data, name, store);
  if (!folder) throw new UserError(`The crawl ${name} has just been deleted.`);
  // An empty listing from the wrong service must not pass for an empty crawl.
  await folder.s3?.check();
  return folder;
}
