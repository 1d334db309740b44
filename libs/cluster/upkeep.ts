import { listVoid, mendFiles } from '../archive/index.ts';
import { codeOf } from '../errors/index.ts';
import type { CrawlFolder } from '../folder/index.ts';
import { Frontier, removeCrawl, type Sweep } from '../frontier/index.ts';
import { nap } from '../waiting/index.ts';
import type { Crawl } from './crawl.ts';

/** Sweeps, and brings the folder in line with what the sweep took back. Any process that sees the folder may do it. */
export async function upkeep(crawl: Crawl, frontier: Frontier, folder: CrawlFolder, asleep: boolean): Promise<Sweep> {
  const sweep = await frontier.sweep(asleep);
  const { void: tokens = [], dead = [] } = sweep;
  if (tokens.length + dead.length === 0) return sweep;
  try {
    await listVoid(folder, tokens);
    for (const writer of dead) await mendFiles(folder, writer);
  } catch (error) {
    // Redis keeps the list, so a later sweep does it once there is room.
    if (codeOf(error) === 'ENOSPC' || codeOf(error) === 'EDQUOT') return sweep;
    throw error;
  }
  await crawl.roll.settle(tokens, dead);
  return sweep;
}

/** For a private Redis that has just started: whoever it remembers is gone. */
export async function markAbandoned(crawl: Crawl, folder: CrawlFolder): Promise<void> {
  await crawl.steering.change({ state: 'stopped', from: ['running'] });
  if ((await crawl.roll.expel(() => true, true)) === 0) return;
  const frontier = new Frontier(crawl.scripts);
  await upkeep(crawl, frontier, folder, false).finally(() => frontier.close());
}

/** Sends a crawl's processes away, and removes its keys once none of them can write another. */
export async function dismiss(crawl: Crawl): Promise<void> {
  await crawl.steering.change({ state: 'deleted', from: ['running', 'paused', 'stopped', 'finished'] });
  while ((await crawl.roll.alive()).length > 0) await nap(50);
  await removeCrawl(crawl.scripts.redis, crawl.name);
}
