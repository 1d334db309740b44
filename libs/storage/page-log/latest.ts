// The record that counts for each URL, for readers that keep no checkpoint of their own.
import { fingerprint } from '../../model/index.ts';
import type { CrawlFolder } from '../folder/index.ts';
import { LogFollower } from './follower.ts';
import type { LogKind, LogLine } from './line.ts';
import { MemoryCheckpoint } from './memory-checkpoint.ts';
import { type LineFilter, LogView } from './view.ts';
import { readWaitingList } from './waiting.ts';

/** A sitemap is no page, but its line hides an earlier one of its URL. */
export const FETCHED_KINDS: readonly LogKind[] = ['page', 'sitemap'];
const OUTCOME_KINDS: readonly LogKind[] = [...FETCHED_KINDS, 'refusal'];

/** Reads the logs twice, so that it holds a rank for each URL and no line. */
async function* latestLines(
  view: LogView,
  filter: LineFilter & { readonly sitemaps?: boolean },
  checkpoint: MemoryCheckpoint,
): AsyncGenerator<LogLine> {
  const follower = new LogFollower(checkpoint);
  const spans = await view.spansPast(checkpoint.offsets);
  for await (const batch of view.read(filter, spans)) follower.advance(batch);
  for await (const { lines } of view.read(filter, spans)) {
    for (const { line } of lines) if (checkpoint.take(line) && (filter.sitemaps || line.kind !== 'sitemap')) yield line;
  }
}

interface RecordChoice {
  readonly refusals?: boolean;
  readonly sitemaps?: boolean;
  /** The lines that were the latest at this time, in milliseconds. */
  readonly at?: number | undefined;
}

/** Each URL's latest line, once: the pages, and on request the `sitemaps` and the `refusals`, unless those wait after all. */
export async function* readRecords(
  folder: CrawlFolder,
  { refusals = false, sitemaps = false, at }: RecordChoice = {},
): AsyncGenerator<LogLine> {
  const view = await LogView.of(folder);
  if (!refusals) return yield* latestLines(view, { kinds: FETCHED_KINDS, sitemaps, at }, new MemoryCheckpoint());
  const isWaiting = await readWaitingList(folder);
  for await (const line of latestLines(view, { kinds: OUTCOME_KINDS, sitemaps, at }, new MemoryCheckpoint())) {
    if (!isWaiting(line)) yield line;
  }
}

/**
 * The pages of the first view, and then those that each later view adds or replaces. Nothing is ever taken back, so the
 * views must be of committed lines.
 */
export async function* followRecords(views: AsyncIterable<LogView>): AsyncGenerator<LogLine> {
  const checkpoint = new MemoryCheckpoint();
  for await (const view of views) yield* latestLines(view, { kinds: FETCHED_KINDS }, checkpoint);
}

/** The lines of a few fingerprints, sitemaps and refusals included. The last one given for a key counts. */
export const findRecords = (folder: CrawlFolder, keys: ReadonlySet<string>): AsyncGenerator<LogLine> =>
  scanRecords(folder, (key) => keys.has(key));

/** As `findRecords`, for any number of fingerprints. It reads all the logs. */
export async function* scanRecords(
  folder: CrawlFolder,
  isWanted: (key: string) => boolean,
  signal?: AbortSignal,
): AsyncGenerator<LogLine> {
  const view = await LogView.of(folder);
  const follower = new LogFollower(new MemoryCheckpoint());
  for await (const batch of view.read({ kinds: OUTCOME_KINDS, signal })) {
    const lines = batch.lines.filter(({ line }) => isWanted(line.key));
    for (const { placed } of follower.advance({ ...batch, lines })) yield placed.line;
  }
}

/** The line that counts for each POST to a URL. */
export async function* findPosts(folder: CrawlFolder, url: string): AsyncGenerator<LogLine> {
  const key = fingerprint(url);
  const filter = { kinds: OUTCOME_KINDS, containing: '"post":{' };
  for await (const line of latestLines(await LogView.of(folder), filter, new MemoryCheckpoint())) {
    if (line.post && fingerprint(line.url) === key) yield line;
  }
}

/** The line that counts for one fingerprint. */
export async function findRecord(folder: CrawlFolder, key: string): Promise<LogLine | undefined> {
  let latest: LogLine | undefined;
  for await (const line of findRecords(folder, new Set([key]))) latest = line;
  return latest;
}
