import { UsageError, UserError } from '../errors/index.ts';
import { CrawlFolder, listFolders } from './folder.ts';

/** The name that was given, or the only one there is. */
export function chooseName(given: string | undefined, names: readonly string[], data: string): string {
  const [only] = names;
  if (given === undefined ? names.length === 1 && only : names.includes(given)) return given ?? only ?? '';
  if (names.length === 0)
    throw new UserError(`There is no crawl in ${data}. Start one with weft crawl URL, or give --data.`);
  const known = `${names.slice(0, 10).join(', ')}${names.length > 10 ? ', …' : ''}`;
  if (given === undefined) throw new UsageError(`Name the crawl: ${known}.`);
  throw new UserError(`There is no crawl named ${JSON.stringify(given)} in ${data}. There is: ${known}.`);
}

export async function openFolder(data: string, given: string | undefined): Promise<CrawlFolder> {
  const name = chooseName(given, await listFolders(data), data);
  const folder = await CrawlFolder.find(data, name);
  if (!folder) throw new UserError(`The crawl ${name} has just been deleted.`);
  return folder;
}
