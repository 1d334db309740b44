/** What became of each row of a crawl's input, from its folder alone. */

import { readRecords } from '../archive/index.ts';
import type { CrawlFolder } from '../folder/index.ts';
import { isHtml } from '../parse/index.ts';
import { readSeeds, type StoredSeed, seedFiles } from '../seeding/index.ts';
import { type Ending, Trails } from './trails.ts';

export interface SeedFate {
  readonly row: StoredSeed;
  /** Where its redirects and other spellings ended. Undefined for a row that was no URL. */
  readonly end: Ending | undefined;
  /** The successful HTML pages that it led to. */
  readonly pages: number;
}

async function* rowsOf(folder: CrawlFolder, files: readonly string[]): AsyncGenerator<StoredSeed> {
  for (const file of files) for await (const rows of readSeeds(folder, file)) yield* rows;
}

/** With the other scheme, and with or without `www.`. */
function otherSpellings(url: string): string[] {
  const [, scheme, www, rest] = /^(https?):\/\/(www\.)?(.*)$/s.exec(url) ?? [];
  const [other, twin] = [scheme === 'http' ? 'https' : 'http', www ? rest : `www.${rest}`];
  return [`${other}://${www ?? ''}${rest}`, `https://${twin}`, `http://${twin}`];
}

function endOf(trails: Trails, url: string, bare: boolean): Ending {
  const first = trails.endOf(url);
  if (first.outcome === 'fetched') return first;
  // Another row may have asked for a spelling first, and then the record has that row's seed.
  const isOwn = (seed: string | undefined): boolean => seed === url || (!!seed && bare && first.outcome === 'failed');
  const others = otherSpellings(url).filter((spelling) => isOwn(trails.seedOf(spelling)));
  const ends = [first, ...others.map((spelling) => trails.endOf(spelling))];
  const firstThat = (outcome: Ending['outcome']): Ending | undefined => ends.find((end) => end.outcome === outcome);
  return firstThat('fetched') ?? firstThat('waiting') ?? firstThat('skipped') ?? first;
}

/** A fate for each row, in order. Beside what reading the records takes, memory grows only with the rows. */
export async function* seedFates(folder: CrawlFolder, signal?: AbortSignal): AsyncGenerator<SeedFate> {
  const files = await seedFiles(folder);
  if (files.length === 0) return;
  const trails = new Trails();
  const pages = new Map<string, number>();
  for await (const line of readRecords(folder)) {
    signal?.throwIfAborted();
    const { outcome, status, contentType, external, seed } = line;
    const isPage = outcome === 'fetched' && status !== null && status >= 200 && status < 300 && !external;
    if (isPage && isHtml(contentType)) pages.set(seed, (pages.get(seed) ?? 0) + 1);
    if (line.depth === 0) trails.note(line);
  }
  for await (const { url } of rowsOf(folder, files)) if (url) trails.want(url);
  await trails.complete(folder, signal);
  for await (const row of rowsOf(folder, files)) {
    const { url, bare = false } = row;
    yield { row, end: url ? endOf(trails, url, bare) : undefined, pages: pages.get(url ?? '') ?? 0 };
  }
}
