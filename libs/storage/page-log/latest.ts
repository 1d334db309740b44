// The record that counts for each URL, for readers that keep no checkpoint of their own.
import { fingerprint } from '../../model/index.ts';
import type { CrawlFolder } from '../folder/index.ts';
import { LogFollower } from './follower.ts';
import type { LogKind, LogLine, LogSpan } from './line.ts';
import { locate, postsKeyOf } from './lookup/index.ts';
import { MemoryCheckpoint } from './memory-checkpoint.ts';
import { type LineFilter, LogView } from './view.ts';
import { readWaitingList } from './waiting.ts';

/** A sitemap is no page, but its line hides an earlier one of its URL. */
export const FETCHED_KINDS: readonly LogKind[] = ['page', 'sitemap'];
const OUTCOME_KINDS: readonly LogKind[] = [...FETCHED_KINDS, 'refusal'];

interface Selection extends LineFilter {
  /** By default, all that lies past the checkpoint. */
  readonly spans?: readonly LogSpan[];
  isWanted?(line: LogLine): boolean;
}

/** Reads the logs twice, so that it holds a rank for each URL and no line. */
async function* latestLines(
  view: LogView,
  selection: Selection,
  checkpoint: MemoryCheckpoint,
): AsyncGenerator<LogLine> {
  const { isWanted = () => true } = selection;
  const follower = new LogFollower(checkpoint);
  // A copy, since the second reading must start where the first one did.
  const spans = selection.spans ?? (await view.spansPast(new Map(checkpoint.offsets)));
  for await (const batch of view.read(selection, spans)) follower.advance(batch);
  for await (const { lines } of view.read(selection, spans)) {
    for (const { line } of lines) if (checkpoint.take(line) && isWanted(line)) yield line;
  }
  if (!view.isOutdated) return;
  // After a compaction the two readings may have met different files, and a line that was to be taken may be gone.
  const renewed = await view.renew();
  for (const take of ['take', 'takeInstead'] as const) {
    for await (const { lines } of renewed.read(selection)) {
      for (const { line } of lines) if (checkpoint[take](line) && isWanted(line)) yield line;
    }
  }
}

async function* latestLinesOnce(view: LogView, selection: Selection): AsyncGenerator<LogLine> {
  const checkpoint = new MemoryCheckpoint();
  try {
    yield* latestLines(view, selection, checkpoint);
  } finally {
    checkpoint.close();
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
  const view = await LogView.of(folder, undefined, { history: at !== undefined });
  const isWaiting = refusals ? await readWaitingList(folder) : undefined;
  yield* latestLinesOnce(view, {
    kinds: refusals ? OUTCOME_KINDS : FETCHED_KINDS,
    at,
    isWanted: (line) => (sitemaps || line.kind !== 'sitemap') && !isWaiting?.(line),
  });
}

/**
 * The pages of the first view, and then those that each later view adds or replaces. Nothing is ever taken back, so the
 * views must be of committed lines.
 */
export async function* followRecords(views: AsyncIterable<LogView>): AsyncGenerator<LogLine> {
  const checkpoint = new MemoryCheckpoint();
  const selection: Selection = { kinds: FETCHED_KINDS, isWanted: ({ kind }) => kind !== 'sitemap' };
  let generation = 0;
  for await (const view of views) {
    if (view.generation !== generation) checkpoint.keepOffsetsOf(view.logs);
    generation = view.generation;
    yield* latestLines(view, selection, checkpoint);
  }
}

/** The last line given for a key counts. */
async function* risingLines(view: LogView, selection: Selection): AsyncGenerator<LogLine> {
  const follower = new LogFollower(new MemoryCheckpoint());
  for await (const batch of view.read(selection, selection.spans)) {
    const lines = batch.lines.filter(({ line }) => selection.isWanted?.(line));
    for (const { placed } of follower.advance({ ...batch, lines })) yield placed.line;
  }
}

/** The lines of a few fingerprints, sitemaps and refusals included. The last one given for a key counts. */
export async function* findRecords(folder: CrawlFolder, keys: ReadonlySet<string>): AsyncGenerator<LogLine> {
  const { view, spans } = await locate(folder, keys);
  yield* risingLines(view, { kinds: OUTCOME_KINDS, spans, isWanted: ({ key }) => keys.has(key) });
}

/** As `findRecords`, for any number of fingerprints. It reads all the logs. */
export async function* scanRecords(
  folder: CrawlFolder,
  isWanted: (key: string) => boolean,
  signal?: AbortSignal,
): AsyncGenerator<LogLine> {
  yield* risingLines(await LogView.of(folder), { kinds: OUTCOME_KINDS, signal, isWanted: ({ key }) => isWanted(key) });
}

/** The line that counts for each POST to a URL. */
export async function* findPosts(folder: CrawlFolder, url: string): AsyncGenerator<LogLine> {
  const key = fingerprint(url);
  const { view, spans } = await locate(folder, new Set([postsKeyOf(url)]));
  const isWanted = (line: LogLine): boolean => line.post !== undefined && fingerprint(line.url) === key;
  yield* latestLinesOnce(view, { kinds: OUTCOME_KINDS, containing: '"post":{', spans, isWanted });
}

/** The line that counts for one fingerprint. */
export async function findRecord(folder: CrawlFolder, key: string): Promise<LogLine | undefined> {
  let latest: LogLine | undefined;
  for await (const line of findRecords(folder, new Set([key]))) latest = line;
  return latest;
}

/** Every line of one fingerprint that is not void, the superseded ones too, oldest first. */
export async function findLines(
  folder: CrawlFolder,
  key: string,
  kinds: readonly LogKind[] = FETCHED_KINDS,
): Promise<LogLine[]> {
  const { view, spans } = await locate(folder, new Set([key]), { history: true });
  const found = new Map<string, LogLine>();
  for await (const { lines } of view.read({ kinds, containing: `"key":"${key}"` }, spans)) {
    for (const { line } of lines) if (line.key === key) found.set(`${line.kind} ${line.lease}`, line);
  }
  return [...found.values()].sort((a, b) => a.leasedAt - b.leasedAt);
}
