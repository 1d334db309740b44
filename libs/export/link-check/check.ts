import { type CrawlFolder, type LogLine, readRecords } from '../../storage/index.ts';
import { seedReports } from '../seed-report/index.ts';
import { StringCounter } from '../string-counter.ts';
import { FragmentCheck } from './fragments.ts';
import { storedLinks } from './sources.ts';
import { LinkTargets } from './targets.ts';
import { type BrokenLink, findingOf } from './verdict.ts';

interface LinkCheckOptions {
  /** Whether to check fragments. By default, if the crawl ran with `--fail-on broken-anchors`. */
  readonly anchors?: boolean;
  readonly signal?: AbortSignal | undefined;
}

/** No other option of the crawl is read, so a mistake in one cannot stop a report. */
async function crawledWith(folder: CrawlFolder): Promise<{ assets: boolean; anchors: boolean }> {
  const { parseDocument } = (await import('yaml')).default;
  const options = parseDocument((await folder.text('crawl.yaml')) ?? '');
  return {
    assets: String(options.get('assets')) === 'true',
    anchors: String(options.get('failOn')).includes('broken-anchors'),
  };
}

async function* pagesAndSitemaps(folder: CrawlFolder, signal?: AbortSignal): AsyncGenerator<LogLine> {
  for await (const line of readRecords(folder, { sitemaps: true })) {
    signal?.throwIfAborted();
    yield line;
  }
}

async function* brokenSeeds(folder: CrawlFolder, signal?: AbortSignal): AsyncGenerator<BrokenLink> {
  const listed = new StringCounter();
  for await (const { row, end } of seedReports(folder, signal)) {
    const finding = end && findingOf(end);
    if (!finding || !row.url || listed.add(row.url) > 1) continue;
    yield { from: '', to: row.url, anchor: '', ...finding };
  }
}

export async function readTargets(folder: CrawlFolder, signal?: AbortSignal): Promise<LinkTargets> {
  const targets = new LinkTargets();
  for await (const line of pagesAndSitemaps(folder, signal)) targets.note(line);
  return targets;
}

/**
 * The broken seeds, then each page's and sitemap's distinct broken or unverified links, then those whose fragment leads
 * nowhere. A link that was never fetched is left out.
 */
export async function* brokenLinks(folder: CrawlFolder, options: LinkCheckOptions = {}): AsyncGenerator<BrokenLink> {
  yield* checkLinks(folder, await readTargets(folder, options.signal), options);
}

export async function* checkLinks(
  folder: CrawlFolder,
  targets: LinkTargets,
  options: LinkCheckOptions,
): AsyncGenerator<BrokenLink> {
  const { assets, anchors, signal } = { ...(await crawledWith(folder)), ...options };
  const lines = (): AsyncIterable<LogLine> => pagesAndSitemaps(folder, signal);
  if (!targets.areAllGood) {
    yield* brokenSeeds(folder, signal);
    for await (const line of lines()) {
      for (const { url: to, anchor } of await storedLinks(folder, line, assets)) {
        const finding = targets.findingFor(to);
        if (finding) yield { from: line.url, to, anchor, ...finding };
      }
    }
  }
  if (anchors) yield* new FragmentCheck(folder, targets, lines).brokenLinks();
}
