import { UsageError } from '../base/index.ts';
import { type CrawlOptions, resumeOptions, settingsOf, storeOptions, values } from '../config/index.ts';
import { FAIL_REASONS, hostOf } from '../model/index.ts';
import type { CrawlFolder } from '../storage/index.ts';
import { type CrawlHandle, termsOf } from './crawl.ts';
import { feedFrontier } from './seeding/feed.ts';
import { feedsOf } from './seeding/names.ts';
import { noteWaiting } from './waiting-list.ts';

/** Changes the options of a crawl as it runs. A raised limit reopens a finished one, as do links that may now be queued. */
export async function changeOptions(crawl: CrawlHandle, folder: CrawlFolder, given: CrawlOptions): Promise<void> {
  const { name, steering, inspection } = crawl;
  const options = resumeOptions(name, (await inspection.snapshot()).options, given);
  await storeOptions(folder, options);
  // The feeds come with the options, so the crawl cannot finish without them, whatever becomes of this process.
  await steering.change({ terms: termsOf(options), seedFiles: await feedsOf(folder, settingsOf(options)) });
  if ('maxPages' in given || 'maxTime' in given || 'recrawl' in given)
    await steering.change({ state: 'running', from: ['finished'] });
  await addSeeds(crawl, folder);
}

/** How the number of URLs that are skipped as `excluded` has changed, and the patterns that hold now. */
export interface ExcludeChange {
  readonly exclude: readonly string[];
  readonly dropped: number;
  readonly queued: number;
}

/** Adds some --exclude patterns, and takes others back. */
export async function changeExcludes(
  crawl: CrawlHandle,
  folder: CrawlFolder,
  { add = [], remove = [] }: { readonly add?: readonly string[]; readonly remove?: readonly string[] },
): Promise<ExcludeChange> {
  const before = await crawl.inspection.snapshot();
  const earlier = settingsOf(before.options).exclude;
  const unknown = remove.find((pattern) => !earlier.includes(pattern));
  if (unknown !== undefined) {
    const patterns = earlier.length > 0 ? `It has: ${earlier.join(' ')}` : 'It has none.';
    throw new UsageError(`The crawl ${crawl.name} has no exclude "${unknown}". ${patterns}`);
  }
  const exclude = [...new Set([...earlier, ...add])].filter((pattern) => !remove.includes(pattern));
  await changeOptions(crawl, folder, { exclude });
  const after = await crawl.inspection.snapshot();
  const growth = (after.counts['skipped:excluded'] ?? 0) - (before.counts['skipped:excluded'] ?? 0);
  return { exclude, dropped: Math.max(0, growth), queued: Math.max(0, -growth) };
}

/**
 * Puts in those of the folder's seeds that are not in yet, and the refused links that they bring into scope, reopening
 * a finished crawl. Returns how many seeds were new.
 */
export async function addSeeds(crawl: CrawlHandle, folder: CrawlFolder): Promise<number> {
  const { steering, inspection } = crawl;
  const settings = settingsOf((await inspection.snapshot()).options);
  const { seeding: feeds } = await steering.change({ seedFiles: await feedsOf(folder, settings) });
  if (!feeds) return 0;
  await steering.change({ revise: true });
  const newSeeds = await feedFrontier(crawl, folder, { feeds, settings });
  await noteWaiting(crawl, folder);
  return newSeeds;
}

/** Queues failures again: all of them, or those with one of these reasons and one of these hosts. */
export function retryFailures(
  crawl: CrawlHandle,
  only: { reason: readonly string[]; host: readonly string[] },
  folder?: CrawlFolder,
): Promise<number> {
  const unknown = only.reason.find((reason) => !Object.hasOwn(FAIL_REASONS, reason));
  if (unknown)
    throw new UsageError(`"${unknown}" is not a reason to fail. There is: ${Object.keys(FAIL_REASONS).join(', ')}.`);
  const hosts = only.host.map(values.parseHost);
  const allows = (list: readonly string[], value: string): boolean => list.length === 0 || list.includes(value);
  return crawl.steering.retry(
    ({ reason, entry }) => allows(only.reason, reason) && allows(hosts, hostOf(entry.url)),
    folder,
  );
}
