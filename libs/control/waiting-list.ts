import { Waiting } from '../frontier/index.ts';
import { keyOf } from '../model/index.ts';
import { type CrawlFolder, writeWaitingList } from '../storage/index.ts';
import type { CrawlHandle } from './crawl.ts';

/** Tells the folder which URLs wait, if its log may list some of them as refused. */
export async function noteWaiting({ scripts, inspection }: CrawlHandle, folder: CrawlFolder): Promise<void> {
  const waiting = new Waiting(scripts);
  if (!(await waiting.hasOverruledRefusals())) return;
  async function* keys(): AsyncGenerator<string[]> {
    for await (const entries of waiting.entries()) yield entries.map(keyOf);
  }
  await writeWaitingList(folder, await inspection.microseconds(), keys());
}
