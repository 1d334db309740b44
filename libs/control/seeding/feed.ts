// What a crawl starts from: its baseline, its seed files, and what a lower page limit for each seed had turned away.
// Each is a feed with a name, which Redis lists as seeding until all of it is in. Feeding one twice changes nothing.

import type { Settings } from '../../config/index.ts';
import { type Links, type Seeding, type Steering, withinBudgets } from '../../frontier/index.ts';
import { entryOf, hostOf, type QueueEntry } from '../../model/index.ts';
import { seedArea } from '../../scope/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';
import { readRecords, readSeeds, type StoredSeed, seedFiles, seedRows } from '../../storage/index.ts';
import { askedAgain, knownKeys } from './earlier.ts';

const BASELINE = 'baseline';
const SPARES = 'spares-under-';
const BATCH = 1000;

interface FeedBatch extends Seeding {
  readonly areas?: Links['areas'];
  readonly entries?: readonly QueueEntry[];
}

async function* batched<T>(items: AsyncIterable<T>): AsyncGenerator<T[]> {
  let batch: T[] = [];
  for await (const item of items) {
    if (batch.push(item) < BATCH) continue;
    yield batch;
    batch = [];
  }
  yield batch;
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

async function* overSeedLimit(folder: CrawlFolder): AsyncGenerator<QueueEntry> {
  for await (const line of readRecords(folder, { refusals: true })) {
    if (line.reason === 'seed-limit') yield entryOf(line);
  }
}

async function* batchesOf(folder: CrawlFolder, feed: string, settings: Settings): AsyncGenerator<FeedBatch> {
  if (feed === BASELINE) yield* baselineBatches(folder, settings);
  else if (feed.startsWith(SPARES)) for await (const entries of batched(overSeedLimit(folder))) yield { entries };
  else yield* seedBatches(folder, feed, settings);
}

export async function feedsOf(folder: CrawlFolder, { baseline, maxPagesPerSeed }: Settings): Promise<string[]> {
  const spares = maxPagesPerSeed === null ? [] : [SPARES + maxPagesPerSeed];
  return [...(baseline ? [BASELINE] : []), ...(await seedFiles(folder)), ...spares];
}

/** Puts these feeds into the frontier, and returns how many URLs were new. */
export async function feedFrontier(
  folder: CrawlFolder,
  steering: Steering,
  { feeds, settings, signal }: { feeds: readonly string[]; settings: Settings; signal?: AbortSignal },
): Promise<number> {
  let added = 0;
  const linksOf = ({ areas = [], entries = [] }: FeedBatch): Links => {
    const links = { areas, admitted: entries, refused: [] };
    return settings.maxPagesPerSeed === null ? links : withinBudgets(links);
  };
  // By name the baseline comes first, so that a seed is queued with its earlier response.
  for (const feed of feeds.toSorted()) {
    for await (const batch of batchesOf(folder, feed, settings)) {
      if (signal?.aborted) return added;
      added += await steering.seed(linksOf(batch), batch);
    }
    await steering.seed(linksOf({}), { done: feed });
  }
  return added;
}
