// A crawl on a private Redis runs only while a process owns it, by holding its folder's `crawl` lock. An owner comes
// and goes under the `handover` lock, and a change that may set the crawl going is made under it too. So such a change
// is either seen by the owner before it leaves, or knows that there is none.
import { sleep } from '../base/index.ts';
import { CrawlFolder, chooseName, tryLock } from '../storage/index.ts';
import { type Backends, crawlNames, type LocatedCrawl, withCrawl } from './locate.ts';
import { PRIVATE_DIRECTORY } from './private-directory.ts';

const POLL_MS = 25;

export type Release = () => void;

/** Waits for the lock. Once the signal has fired it goes without. */
export async function lockHandover(folder: CrawlFolder, signal?: AbortSignal): Promise<Release> {
  while (!signal?.aborted) {
    const release = await tryLock(folder, 'handover');
    if (release) return release;
    await sleep(POLL_MS, signal);
  }
  return () => {};
}

/** Undefined if the crawl has an owner. One that is leaving is waited for. */
export async function takeOwnership(folder: CrawlFolder): Promise<Release | undefined> {
  const endHandover = await lockHandover(folder);
  return tryLock(folder, 'crawl').finally(endHandover);
}

/** A command that only looks may be running the Redis for a moment, and would take a crawl that goes on for abandoned. */
async function withOwnRedis<T>(place: Backends, name: string, use: (located: LocatedCrawl) => Promise<T>): Promise<T> {
  for (; ; await sleep(POLL_MS)) {
    const done = await withCrawl(place, name, async (located) => located.isIdle && { result: await use(located) });
    if (done) return done.result;
  }
}

/** As `withCrawl`, for a change that may set the crawl going. Unless it is told `isIdle`, the change is acted on. */
export async function steerCrawl<T>(
  place: Backends,
  given: string | undefined,
  change: (located: LocatedCrawl) => Promise<T>,
): Promise<T> {
  const name = chooseName(given, await crawlNames({ ...place, store: undefined }), place.data);
  const folder = await CrawlFolder.find(place.data, name);
  if (!folder || !(await folder.has(PRIVATE_DIRECTORY))) return withCrawl(place, name, change);
  const endHandover = await lockHandover(folder);
  try {
    const disown = await tryLock(folder, 'crawl');
    if (!disown) return await withCrawl(place, name, (located) => change({ ...located, isIdle: false }));
    disown();
    return await withOwnRedis(place, name, change);
  } finally {
    endHandover();
  }
}
