// What to tell someone whose crawl ran out of links after a few pages.
import { plural } from '../../libs/base/index.ts';
import type { Settings } from '../../libs/config/index.ts';
import type { Status } from '../../libs/control/index.ts';
import { hostOf, type PageRecord, type SkipReason, siteOf } from '../../libs/model/index.ts';
import { type CrawlFolder, readRecords } from '../../libs/storage/index.ts';

const FEW_PAGES = 10;

/** Why a link was skipped and what would let it in, as the end of a sentence. */
type Remedy = (link: PageRecord, settings: Settings, status: Status) => string | undefined;

const widenScope: Remedy = ({ url, via, seed }, { scope }, { fetched }) => {
  const host = hostOf(url);
  const from = hostOf(via ?? seed);
  if (host === from && scope !== 'host' && scope !== 'domain') {
    return "outside the seed's path. For the whole host, add --fresh --scope host.";
  }
  if (siteOf(host) === siteOf(from) && scope !== 'domain') {
    return `on other hosts of ${siteOf(host)}. For those too, add --fresh --scope domain.`;
  }
  // Nearly every site links to others, so that is worth a word only where nothing else was found.
  return fetched === 1
    ? 'on other sites. To crawl one, add it as a seed; --fresh --scope all follows every link.'
    : undefined;
};

const REMEDIES: Partial<Record<SkipReason, Remedy>> = {
  robots: ({ url }) => `forbidden by robots.txt. For a site of your own, add --fresh --ignore-robots ${hostOf(url)}.`,
  nofollow: ({ via, seed }) =>
    `on pages that say nofollow. For a site of your own, add --fresh --ignore-robots ${hostOf(via ?? seed)}.`,
  'out-of-scope': widenScope,
  'not-included': () => 'matching no --include. It must match the pages on the way too: widen it, and add --fresh.',
};

/** A sentence for each of the options that kept the most links out. */
export async function earlyEndAdvice(folder: CrawlFolder, settings: Settings, status: Status): Promise<string[]> {
  const { endedBy, fetched, seedsFetched, skipped } = status;
  if (endedBy !== 'complete' || seedsFetched === 0 || fetched > FEW_PAGES || skipped === 0) return [];
  const counts = new Map<string, number>();
  for await (const record of readRecords(folder, { refusals: true })) {
    const remedy = REMEDIES[record.reason as SkipReason]?.(record, settings, status);
    if (remedy) counts.set(remedy, (counts.get(remedy) ?? 0) + 1);
  }
  // A site that is simply small has far more pages than links that were kept out.
  const causes = [...counts].filter(([, count]) => count * 3 >= fetched);
  const largest = causes.sort((a, b) => b[1] - a[1]).slice(0, 3);
  return largest.map(([remedy, count]) => `It ended early, with ${plural(count, 'link')} ${remedy}`);
}
