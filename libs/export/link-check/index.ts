/** A crawl's broken links, from its folder alone. */

import { isSuccess } from '../../model/index.ts';
import { type CrawlFolder, readRecords, readStoredContent, skipUnreadable } from '../../storage/index.ts';
import { seedReports } from '../seed-report/index.ts';
import { LinkTargets } from './targets.ts';
import { type Finding, findingOf } from './verdict.ts';

export interface BrokenLink extends Finding {
  /** Empty for a seed. */
  readonly from: string;
  /** As the page links to it. The finding is that of the end of its redirects. */
  readonly to: string;
  readonly anchor: string;
}

/** Whether the crawl ran with `--assets`. No other option is read, so a mistake in one cannot stop a report. */
async function fetchedAssets(folder: CrawlFolder): Promise<boolean> {
  const { parseDocument } = (await import('yaml')).default;
  return String(parseDocument((await folder.text('crawl.yaml')) ?? '').get('assets')) === 'true';
}

async function* brokenSeeds(folder: CrawlFolder, signal?: AbortSignal): AsyncGenerator<BrokenLink> {
  const listed = new Set<string>();
  for await (const { row, end } of seedReports(folder, signal)) {
    const finding = end && findingOf(end);
    if (!finding || !row.url || listed.has(row.url)) continue;
    listed.add(row.url);
    yield { from: '', to: row.url, anchor: '', ...finding };
  }
}

/** The broken seeds, then each page's distinct broken or unverified links. A link that was never fetched is left out. */
export async function* brokenLinks(folder: CrawlFolder, signal?: AbortSignal): AsyncGenerator<BrokenLink> {
  const targets = new LinkTargets();
  for await (const line of readRecords(folder)) {
    signal?.throwIfAborted();
    targets.note(line);
  }
  if (targets.areAllGood) return;
  yield* brokenSeeds(folder, signal);
  const assets = await fetchedAssets(folder);
  for await (const record of readRecords(folder)) {
    signal?.throwIfAborted();
    if (!isSuccess(record) || record.external) continue;
    const content = await readStoredContent(folder, record, { needs: 'links' }).catch(skipUnreadable(folder));
    for (const { url: to, anchor } of content?.links({ assets }) ?? []) {
      const finding = targets.findingFor(to);
      if (finding) yield { from: record.url, to, anchor, ...finding };
    }
  }
}
