import { earlierFolder } from '../archive/index.ts';
import { CrawlFolder, listFolders } from '../folder/index.ts';
import { findRecord } from '../page-log/index.ts';
import { listStore } from '../store/index.ts';

const FILE = 'baseline.json';

interface Ancestor {
  readonly crawl: string;
  readonly id: string;
  /** What was needed of it has been copied. It is still asked what it fetched, as long as it is there. */
  readonly isDetached?: true;
}

const ancestorsOf = async (folder: CrawlFolder): Promise<Ancestor[]> => JSON.parse((await folder.text(FILE)) ?? '[]');

/** Notes that a new crawl builds on `earlier`, and so on all that one built on. */
export async function buildOn(folder: CrawlFolder, earlier: CrawlFolder): Promise<void> {
  const ancestors = [{ crawl: earlier.name, id: earlier.id }, ...(await ancestorsOf(earlier))];
  await folder.put(FILE, `${JSON.stringify(ancestors)}\n`);
}

/** Nearest first. The nearest must be there unless the crawl was detached; any other that was deleted is passed over. */
export async function baselinesOf(folder: CrawlFolder): Promise<CrawlFolder[]> {
  const ancestors = await ancestorsOf(folder);
  const found = await Promise.allSettled(ancestors.map((ancestor) => earlierFolder(folder, ancestor)));
  const [nearest] = found;
  if (nearest?.status === 'rejected' && !ancestors[0]?.isDetached) throw nearest.reason;
  return found.flatMap((each) => (each.status === 'fulfilled' ? each.value : []));
}

/** The names of the crawls whose records this one's lines may point to, nearest first. */
export async function neededBaselinesOf(folder: CrawlFolder): Promise<string[]> {
  return (await ancestorsOf(folder)).filter(({ isDetached }) => !isDetached).map(({ crawl }) => crawl);
}

/** Notes that no line points into another crawl any more. */
export async function noteDetached(folder: CrawlFolder): Promise<void> {
  const ancestors = (await ancestorsOf(folder)).map((ancestor) => ({ ...ancestor, isDetached: true }));
  if (ancestors.length > 0) await folder.put(FILE, `${JSON.stringify(ancestors)}\n`);
}

/** A crawl is detached only while it stands still, so a worker need ask only once. */
const detached = new WeakMap<CrawlFolder, boolean>();

export async function wasDetached(folder: CrawlFolder): Promise<boolean> {
  const isDetached = detached.get(folder) ?? (await ancestorsOf(folder))[0]?.isDetached === true;
  detached.set(folder, isDetached);
  return isDetached;
}

/** The names of the crawls that build on this one, in `data` and in its store. */
export async function dependantsOf(data: string, { id, storeRoot }: CrawlFolder): Promise<string[]> {
  const names = [];
  const seen = new Set([id]);
  for (const name of [...(await listFolders(data)), ...(storeRoot ? await listStore(storeRoot) : [])]) {
    const folder = await CrawlFolder.find(data, name, storeRoot).catch(() => undefined);
    if (!folder || (folder.store && seen.has(folder.id))) continue;
    seen.add(folder.id);
    if ((await ancestorsOf(folder)).some((ancestor) => ancestor.id === id && !ancestor.isDetached)) names.push(name);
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
