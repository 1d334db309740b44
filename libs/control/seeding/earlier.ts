// What a new crawl takes over from its baselines' page logs.

import { type Settings, sendsPosts } from '../../config/index.ts';
import type { UrlKey } from '../../frontier/index.ts';
import { entryOf, type QueueEntry } from '../../model/index.ts';
import { isCoveredBy, judge, landingArea, scopeRules, seedArea } from '../../scope/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';
import { baselinesOf, type LogLine, readRecords } from '../../storage/index.ts';
import { cautionedKeys } from './cautioned.ts';

function priorOf(
  { name: crawl, id }: CrawlFolder,
  { status, truncated, warc, original }: LogLine,
): QueueEntry['prior'] {
  if (status !== 200 || truncated || !warc) return undefined;
  return [{ crawl, id, ...warc }, ...(original ? [original] : [])];
}

/** The seeds' areas, and those that their redirects brought in last time. */
async function areasOf(earlier: CrawlFolder, seeds: ReadonlySet<string>, { scope }: Settings): Promise<Set<string>> {
  const areas = new Set([...seeds].map((seed) => seedArea(seed, scope)));
  for await (const { url, seed, depth, outcome, location, asset, external } of readRecords(earlier)) {
    const isLanding = depth === 0 && url !== seed && outcome === 'fetched' && !location && !asset && !external;
    if (isLanding && seeds.has(seed)) areas.add(landingArea({ url, seed }, scope));
  }
  return areas;
}

/** The entry as it was, but that the new crawl has its own seeds and first round, and follows its own redirects. */
function entryInNewCrawl(line: LogLine, seeds: ReadonlySet<string>): QueueEntry {
  const { chain, isNew, ...entry } = entryOf(line);
  const isSeed =
    (seeds.has(entry.url) && !entry.post) || (entry.depth === 0 && seeds.has(entry.seed) && entry.kind !== 'asset');
  if (isSeed && entry.kind !== 'check') return { ...entry, kind: 'seed' };
  return entry.kind === 'seed' ? { ...entry, kind: undefined } : entry;
}

function isAskedFor({ kind, post }: QueueEntry, { revisit, assets, rules }: Settings): boolean {
  if (post && !sendsPosts(rules)) return false;
  if (revisit === 'seeds') return kind === 'seed';
  return kind === 'asset' ? assets : kind !== 'check';
}

/** The nearest baseline's URLs that this crawl asks for again, each with where its earlier response is, and the areas. */
export async function askedAgain(
  folder: CrawlFolder,
  seeds: ReadonlySet<string>,
  settings: Settings,
): Promise<{ areas: readonly string[]; entries: AsyncIterable<QueueEntry> }> {
  const [earlier] = await baselinesOf(folder);
  const areas = earlier ? await areasOf(earlier, seeds, settings) : new Set<string>();
  const rules = scopeRules(settings);
  async function* entries(): AsyncGenerator<QueueEntry> {
    if (!earlier) return;
    const cautioned = await cautionedKeys(earlier, settings);
    for await (const line of readRecords(earlier)) {
      // A trap is learned anew, from the links that lead into it.
      if (line.reason === 'trap') continue;
      if (cautioned.has(line.key) && !seeds.has(line.url)) continue;
      const entry = entryInNewCrawl(line, seeds);
      if (!isAskedFor(entry, settings) || judge(rules, entry, isCoveredBy(areas, entry.url, settings.scope))) continue;
      yield { ...entry, prior: priorOf(earlier, line) };
    }
  }
  return { areas: [...areas], entries: entries() };
}

/** The fingerprints of all that the baselines fetched, but for seeds and where those led. */
export async function* knownKeys(folder: CrawlFolder, seeds: ReadonlySet<string>): AsyncGenerator<UrlKey> {
  for (const baseline of await baselinesOf(folder)) {
    for await (const { key, url, outcome, depth, seed } of readRecords(baseline)) {
      if (outcome === 'fetched' && !seeds.has(url) && !(depth === 0 && seeds.has(seed))) yield { key, url };
    }
  }
}
