// What a crawl starts from: its baseline, its seed files, and the links that it refused under another scope or limit.
// Each is a feed with a name, which Redis lists as seeding until all of it is in. Feeding one twice changes nothing.
// A name such as `baseline@50` has a stamp of what the feed depends on, so that it is fed again when that changes.

import { hash } from 'node:crypto';
import { sleep } from '../../base/index.ts';
import type { Settings } from '../../config/index.ts';
import { type Links, withinBudgets } from '../../frontier/index.ts';
import { hostOf, type QueueEntry } from '../../model/index.ts';
import { seedArea } from '../../scope/index.ts';
import { type CrawlFolder, listLogs, readSeeds, type StoredSeed, seedFiles, seedRows } from '../../storage/index.ts';
import type { CrawlHandle } from '../crawl.ts';
import { batched, type FeedBatch } from './batch.ts';
import { askedAgain, knownKeys } from './earlier.ts';
import { queueOverruled } from './overruled.ts';

/** A turn that outlasts this is waiting for a response, and has judged no link yet. */
const LONGEST_TURN_WAIT_MS = 10_000;
const POLL_MS = 50;

/** In the order of feeding: a seed is queued with its earlier response, and refusals are judged by the whole scope. */
const FEED_KINDS = ['baseline', 'seeds', 'refusals'] as const;
type FeedKind = (typeof FEED_KINDS)[number];

/** Redis may still list `spares-under-N`, by which release 0.1.0 took up refusals. */
const kindOf = (feed: string): FeedKind => FEED_KINDS.find((kind) => feed.startsWith(kind)) ?? 'refusals';

export interface FeedRequest {
  readonly feeds: readonly string[];
  readonly settings: Settings;
  readonly signal?: AbortSignal;
}

const seedEntryOf = ({ url, bare }: StoredSeed): QueueEntry[] =>
  url ? [{ url, depth: 0, via: null, anchor: null, seed: url, kind: 'seed', isSchemeGuessed: bare }] : [];

async function* seedBatches(folder: CrawlFolder, file: string, { scope }: Settings): AsyncGenerator<FeedBatch> {
  for await (const seeds of readSeeds(folder, file)) {
    const entries = seeds.flatMap(seedEntryOf);
    const opened = seeds.flatMap(({ url, opens }) => (url && opens ? hostOf(url) : []));
    yield {
      entries,
      areas: [...new Set(entries.map(({ url }) => seedArea(url, scope)))],
      opened: [...new Set(opened)],
    };
  }
}

async function* baselineBatches(folder: CrawlFolder, settings: Settings): AsyncGenerator<FeedBatch> {
  const seeds = new Set<string>();
  for await (const { url } of seedRows(folder)) if (url) seeds.add(url);
  const { areas, entries } = await askedAgain(folder, seeds, settings);
  yield { areas };
  for await (const batch of batched(entries)) yield { entries: batch };
  if (settings.revisit === 'seeds') for await (const known of batched(knownKeys(folder, seeds))) yield { known };
}

/** The turns that are out may have refused links by the earlier scope, and not logged them yet. */
async function outlastTurns({ steering }: CrawlHandle, signal: AbortSignal | undefined): Promise<void> {
  const deadline = performance.now() + LONGEST_TURN_WAIT_MS;
  let out = await steering.liveLeases();
  while (out.length > 0 && performance.now() < deadline && !signal?.aborted) {
    await sleep(POLL_MS, signal);
    const live = new Set(await steering.liveLeases());
    out = out.filter((token) => live.has(token));
  }
}

async function* refusalBatches(
  crawl: CrawlHandle,
  folder: CrawlFolder,
  { settings, signal }: FeedRequest,
): AsyncGenerator<FeedBatch> {
  await outlastTurns(crawl, signal);
  if ((await listLogs(folder)).length === 0) return;
  await queueOverruled(crawl, folder, settings);
  // It loads the whole pipeline, which a new crawl's coordinator does not need.
  const { rejudgedBatches } = await import('./rejudge.ts');
  yield* rejudgedBatches(crawl, folder, settings);
}

export async function feedsOf(folder: CrawlFolder, settings: Settings): Promise<string[]> {
  const { baseline, maxPagesPerSeed, include, exclude, maxDepth, traps, notTrap } = settings;
  const files = await seedFiles(folder);
  const baselineFeed = maxPagesPerSeed === null ? 'baseline' : `baseline@${maxPagesPerSeed}`;
  const terms = [files, maxPagesPerSeed, include, exclude, maxDepth, traps, notTrap];
  const stamp = hash('sha256', JSON.stringify(terms)).slice(0, 16);
  return [...(baseline ? [baselineFeed] : []), ...files, `refusals@${stamp}`];
}

/** A feed writes no log line, so it has Redis count no spare as skipped. */
function linksOf({ areas = [], entries = [] }: FeedBatch, { maxPagesPerSeed }: Settings): Links {
  const links = { areas, admitted: entries, refused: [] };
  return maxPagesPerSeed === null ? links : { ...withinBudgets(links), areSparesUnlogged: true };
}

/** Puts these feeds into the frontier, reopening a finished crawl if need be. Returns how many seeds were new. */
export async function feedFrontier(crawl: CrawlHandle, folder: CrawlFolder, request: FeedRequest): Promise<number> {
  const { steering } = crawl;
  const { feeds, settings, signal } = request;
  const batchesOf: Record<FeedKind, (feed: string) => AsyncIterable<FeedBatch>> = {
    baseline: () => baselineBatches(folder, settings),
    seeds: (file) => seedBatches(folder, file, settings),
    refusals: () => refusalBatches(crawl, folder, request),
  };
  let newSeeds = 0;
  for (const feed of FEED_KINDS.flatMap((kind) => feeds.filter((each) => kindOf(each) === kind).sort())) {
    for await (const batch of batchesOf[kindOf(feed)](feed)) {
      if (signal?.aborted) return newSeeds;
      const added = await steering.seed(linksOf(batch, settings), batch);
      if (kindOf(feed) === 'seeds') newSeeds += added;
      const promoted = await steering.promote(batch.checked ?? []);
      newSeeds += promoted.filter(({ url, seed }) => url === seed).length;
    }
    await steering.seed(linksOf({}, settings), { done: feed });
  }
  return newSeeds;
}
