/** What became of each row of a crawl's input, from its folder alone. */

import { isHtml } from '../../content/index.ts';
import { isSuccess } from '../../model/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';
import { readRecords, type StoredSeed, seedRows } from '../../storage/index.ts';
import { StringCounter } from '../string-counter.ts';
import { type ChainEnd, RedirectChains } from './redirect-chains.ts';

export interface SeedReport {
  readonly row: StoredSeed;
  /** Where its redirects and other spellings ended. Undefined for a row that was no URL. */
  readonly end: ChainEnd | undefined;
  /** The successful HTML pages that it led to. */
  readonly pages: number;
}

/** A report for each row, in order. */
export async function* seedReports(folder: CrawlFolder, signal?: AbortSignal): AsyncGenerator<SeedReport> {
  const chains = new RedirectChains();
  const pages = new StringCounter();
  for await (const line of readRecords(folder)) {
    signal?.throwIfAborted();
    const { outcome, contentType, external, seed } = line;
    const isPage = outcome === 'fetched' && isSuccess(line) && !external && !line.asset;
    if (isPage && isHtml(contentType)) pages.add(seed);
    if (line.depth === 0) chains.note(line);
  }
  for await (const { url } of seedRows(folder)) if (url) chains.want(url);
  await chains.complete(folder, signal);
  for await (const row of seedRows(folder)) {
    const { url } = row;
    yield { row, end: url ? chains.endOf(url) : undefined, pages: url ? pages.countOf(url) : 0 };
  }
}
