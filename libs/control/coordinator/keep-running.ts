import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Logger } from 'pino';
import { findCrawl } from '../../frontier/index.ts';
import { type CrawlHandle, crawlHandle } from '../crawl.ts';

/** In the data folder: the crawl of the last coordinator that had --keep-running. */
const FILE = '.kept-running';

/** Stops the crawl that the last such coordinator left running, if this one is for another, and takes its place. */
export async function replaceKeptCrawl(crawl: CrawlHandle, data: string, log: Logger): Promise<void> {
  const { redis } = crawl.partitions;
  const file = join(data, FILE);
  const [name, id] = (await readFile(file, 'utf8').catch(() => '')).split('\n');
  const kept = name && id !== crawl.id ? await findCrawl(redis, name) : undefined;
  if (kept && kept.id === id && kept.state === 'running') {
    await crawlHandle(redis, kept).steering.change({ state: 'stopped', from: ['running'] });
    log.info(`Stopped ${name}, which the last coordinator left running. To go on with it: weft resume ${name}`);
  }
  await writeFile(file, `${crawl.name}\n${crawl.id}\n`);
}
