import { earlierFolder } from '../archive/index.ts';
import { CrawlFolder, listFolders } from '../folder/index.ts';
import { findRecord } from '../page-log/index.ts';

const FILE = 'baseline.json';

interface Ancestor {
  readonly crawl: string;
  readonly id: string;
}

const ancestorsOf = async (folder: CrawlFolder): Promise<Ancestor[]> => JSON.parse((await folder.text(FILE)) ?? '[]');

/** Notes that a new crawl builds on `earlier`, and so on all that one built on. */
export async function buildOn(folder: CrawlFolder, earlier: CrawlFolder): Promise<void> {
  const ancestors = [{ crawl: earlier.name, id: earlier.id }, ...(await ancestorsOf(earlier))];
  await folder.put(FILE, `${JSON.stringify(ancestors)}\n`);
}

/** Nearest first. The nearest must be there; an older one that was deleted is passed over. */
export async function baselinesOf(folder: CrawlFolder): Promise<CrawlFolder[]> {
  const [nearest, ...older] = await ancestorsOf(folder);
  if (!nearest) return [];
  const found = await Promise.allSettled(older.map((ancestor) => earlierFolder(folder, ancestor)));
  return [
    await earlierFolder(folder, nearest),
    ...found.flatMap((each) => (each.status === 'fulfilled' ? each.value : [])),
  ];
}

/** The names of the crawls that build on this one. */
export async function dependantsOf(data: string, { id }: CrawlFolder): Promise<string[]> {
  const names = [];
  for (const name of await listFolders(data)) {
    const folder = await CrawlFolder.find(data, name).catch(() => undefined);
    if (folder && (await ancestorsOf(folder)).some((ancestor) => ancestor.id === id)) names.push(name);
  }
  return names;
}

/** The name of the nearest baseline that fetched the URL with this fingerprint. */
export async function findInBaselines(folder: CrawlFolder, key: string): Promise<string | undefined> {
  for (const baseline of await baselinesOf(folder)) {
    if ((await findRecord(baseline, key))?.outcome === 'fetched') return baseline.name;
  }
  return undefined;
}
