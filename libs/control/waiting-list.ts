import { Waiting } from '../frontier/index.ts';
import { keyOf } from '../model/index.ts';
import { type CrawlFolder, writeWaitingList } from '../storage/index.ts';
import type { CrawlHandle } from './crawl.ts';

/** Tells the folder which URLs wait, if its log may list some of them as refused. */
export async function noteWaiting({ partitions, inspection }: CrawlHandle, folder: CrawlFolder): Promise<void> {
  const overruled = await partitions.map((scripts) => new Waiting(scripts).hasOverruledRefusals());
  if (!overruled.includes(true)) return;
  async function* keys(): AsyncGenerator<string[]> {
    for (const scripts of partitions.all) {
      for await (const entries of new Waiting(scripts, folder).entries()) yield entries.map(keyOf);
    }
  }
  await writeWaitingList(folder, await inspection.microseconds(), keys());
}
