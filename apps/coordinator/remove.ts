import { crawlOn, dismiss } from '../../libs/cluster/index.ts';
import { CrawlFolder, tryLock } from '../../libs/folder/index.ts';
import { findCrawl, removeCrawl } from '../../libs/frontier/index.ts';
import { nap } from '../../libs/waiting/index.ts';
import { type Place, privateUrl, withRedis } from './reach.ts';

/** Takes both of the folder's locks, sending away a `weft crawl` that holds them. Returns their release. */
async function vacate(folder: CrawlFolder): Promise<() => void> {
  const releases: (() => void)[] = [];
  for (const name of ['crawl', 'redis'] as const) {
    let release = await tryLock(folder, name);
    for (; !release; release = await tryLock(folder, name)) {
      const url = await privateUrl(folder);
      const change = { state: 'deleted', from: ['running', 'paused', 'finished'] } as const;
      // Its Redis may not be up yet, or no longer.
      if (url) await withRedis(url, (redis) => crawlOn(redis, folder).steering.change(change)).catch(() => {});
      await nap(100);
    }
    releases.push(release);
  }
  return () => {
    for (const release of releases) release();
  };
}

/** Ends a crawl and removes its keys. Its folder is deleted, or with `keepFiles` moved to the path that is returned. */
export async function removeEverywhere(
  { data, redis: url }: Place,
  name: string,
  keepFiles: boolean,
): Promise<string | undefined> {
  const folder = await CrawlFolder.find(data, name);
  if (url) {
    await withRedis(url, async (redis) => {
      const found = await findCrawl(redis, name);
      await (found ? dismiss(crawlOn(redis, found)) : removeCrawl(redis, name));
    });
  }
  if (!folder) return undefined;
  const release = await vacate(folder);
  try {
    if (keepFiles) return await folder.setAside();
    await folder.remove();
    return undefined;
  } finally {
    release();
  }
}
