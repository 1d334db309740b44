// What a crawl starts from: its baseline, its seed files, and the links that it refused under another scope or limit.
// Each is a feed with a name, which Redis lists as seeding until all of it is in. Feeding one twice changes nothing.
// Sifting what waits by new options is a feed too, though it puts nothing in.

import { sleep } from '../../base/index.ts';
import type { Settings } from '../../config/index.ts';
import { type Links, Spills, withinBudgets } from '../../frontier/index.ts';
import { hostOf, type QueueEntry } from '../../model/index.ts';
import { type BandRule, bandRule, inItsBand, seedArea } from '../../scope/index.ts';
import { type CrawlFolder, listLogs, readSeeds, type StoredSeed, seedRows } from '../../storage/index.ts';
import type { CrawlHandle } from '../crawl.ts';
import { hasRevisited } from '../recrawl-status.ts';
import { batched, type FeedBatch } from './batch.ts';
import { askedAgain, knownKeys } from './earlier.ts';
import { FEED_KINDS, type FeedKind, type FeedRequest, kindOfFeed } from './names.ts';
import { queueOverruled } from './overruled.ts';

/** A turn that outlasts this is waiting for a response, and has judged no link yet. */
const LONGEST_TURN_WAIT_MS = 10_000;
const POLL_MS = 50;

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

/** The turns that are out may give back entries, and queue links, by the earlier options. */
async function* siftBatches(crawl: CrawlHandle, folder: CrawlFolder, request: FeedRequest): AsyncGenerator<FeedBatch> {
  await outlastTurns(crawl, request.signal);
  if (!(await crawl.inspection.snapshot()).counts.queued) return;
  const { siftWaiting } = await import('./sift.ts');
  await siftWaiting(crawl, folder, request);
  // The caller looks at its signal before each batch, so a sifting that was cut short does not count as done.
  yield {};
}

/** What joins a continuous crawl is listed as added, however it came. */
const asNew = (batch: FeedBatch): FeedBatch => ({
  ...batch,
  entries: (batch.entries ?? []).map((entry) => ({ ...entry, isNew: true })),
});

/** A feed writes no log line, so it has Redis count no spare as skipped. */
function linksOf({ areas = [], entries = [] }: FeedBatch, { maxPagesPerSeed }: Settings, bandOf: BandRule): Links {
  const links = { areas, admitted: entries.map((entry) => inItsBand(bandOf, entry)), refused: [] };
  return maxPagesPerSeed === null ? links : { ...withinBudgets(links), areSparesUnlogged: true };
}

/** Puts these feeds into the frontier, reopening a finished crawl if need be. Returns how many seeds were new. */
export async function feedFrontier(crawl: CrawlHandle, folder: CrawlFolder, request: FeedRequest): Promise<number> {
  const { steering } = crawl;
  const { feeds, settings, signal } = request;
  const bandOf = bandRule(settings);
  const batchesOf: Record<FeedKind, (feed: string) => AsyncIterable<FeedBatch>> = {
    sift: () => siftBatches(crawl, folder, request),
    baseline: () => baselineBatches(folder, settings),
    seeds: (file) => seedBatches(folder, file, settings),
    refusals: () => refusalBatches(crawl, folder, request),
  };
  const isPastFirstRound = hasRevisited(await crawl.inspection.snapshot());
  const spills = new Spills(crawl.partitions, folder);
  let newSeeds = 0;
  for (const feed of FEED_KINDS.flatMap((kind) => feeds.filter((each) => kindOfFeed(each) === kind).sort())) {
    for await (const batch of batchesOf[kindOfFeed(feed)](feed)) {
      if (signal?.aborted) return newSeeds;
      await spills.relieve(signal);
      const added = await steering.seed(linksOf(isPastFirstRound ? asNew(batch) : batch, settings, bandOf), batch);
      if (kindOfFeed(feed) === 'seeds') newSeeds += added;
      const promoted = await steering.promote(batch.checked ?? [], folder);
      newSeeds += promoted.filter(({ url, seed }) => url === seed).length;
    }
    await steering.seed(linksOf({}, settings, bandOf), { done: feed });
  }
  await spills.relieve(signal);
  return newSeeds;
}
