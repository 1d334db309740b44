import { codeOf, sleep, unlessAborted } from '../base/index.ts';
import { Frontier, newProcessId, removeCrawl, type Sweep } from '../frontier/index.ts';
import type { CrawlFolder } from '../storage/index.ts';
import { mendFiles, StoreError, writeVoidList } from '../storage/index.ts';
import type { CrawlHandle } from './crawl.ts';

/** A sweep waits no longer for a store, so that the sweeps go on while it is away. */
const STORE_WAIT_MS = 500;

/** The folders whose store is still being written to from an earlier sweep. */
const settling = new WeakSet<CrawlFolder>();

async function settle(
  crawl: CrawlHandle,
  folder: CrawlFolder,
  tokens: readonly string[],
  dead: readonly string[],
): Promise<void> {
  try {
    await writeVoidList(folder, tokens);
    for (const writer of dead) await mendFiles(folder, writer);
  } catch (error) {
    // Redis keeps the list, so a later sweep does it once there is room, or the store is back.
    if (codeOf(error) === 'ENOSPC' || codeOf(error) === 'EDQUOT') return;
    if (error instanceof StoreError) return sleep(STORE_WAIT_MS);
    throw error;
  }
  await crawl.processes.settle(tokens, dead);
}

/** Sweeps, and brings the folder in line with what the sweep took back. Any process that sees the folder may do it. */
export async function recover(
  crawl: CrawlHandle,
  frontier: Frontier,
  folder: CrawlFolder,
  { id, isAsleep }: { readonly id: string; readonly isAsleep: boolean },
): Promise<Sweep> {
  const sweep = await frontier.sweep(id, isAsleep);
  const { void: tokens = [], dead = [] } = sweep;
  if (tokens.length + dead.length === 0 || settling.has(folder)) return sweep;
  const settled = settle(crawl, folder, tokens, dead);
  if (folder.store) {
    settling.add(folder);
    await unlessAborted(
      AbortSignal.timeout(STORE_WAIT_MS),
      settled.finally(() => settling.delete(folder)),
    );
  } else await settled;
  return sweep;
}

/** For a private Redis that has just started: whoever it remembers is gone. */
export async function markAbandoned(crawl: CrawlHandle, folder: CrawlFolder): Promise<void> {
  await crawl.steering.change({ state: 'stopped', from: ['running'] });
  if ((await crawl.processes.expel(() => true, true)) === 0) return;
  const frontier = new Frontier(crawl.partitions);
  await recover(crawl, frontier, folder, { id: newProcessId(), isAsleep: false }).finally(() => frontier.close());
}

/** Sends a crawl's processes away, and removes its keys once none of them can write another. */
export async function dismiss(crawl: CrawlHandle): Promise<void> {
  await crawl.steering.change({ state: 'deleted', from: ['running', 'paused', 'stopped', 'finished'] });
  while ((await crawl.processes.alive()).length > 0) await sleep(50);
  await removeCrawl(crawl.partitions.redis, crawl.name);
}
