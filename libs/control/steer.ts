import { UsageError } from '../base/index.ts';
import { type CrawlOptions, resumeOptions, settingsOf, storeOptions, values } from '../config/index.ts';
import { FAIL_REASONS, hostOf } from '../model/index.ts';
import type { CrawlFolder } from '../storage/index.ts';
import { type CrawlHandle, termsOf } from './crawl.ts';
import { feedFrontier, feedsOf } from './seeding/feed.ts';

/** Changes the options of a crawl as it runs. A raised limit reopens a finished one. */
export async function changeOptions(crawl: CrawlHandle, folder: CrawlFolder, given: CrawlOptions): Promise<void> {
  const { name, steering, inspection } = crawl;
  const options = resumeOptions(name, (await inspection.snapshot()).options, given);
  await storeOptions(folder, options);
  await steering.change({ terms: termsOf(options), state: 'running', from: ['finished'] });
  await addSeeds(crawl, folder);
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
  return feedFrontier(crawl, folder, { feeds, settings });
}

/** Queues failures again: all of them, or those with one of these reasons and one of these hosts. */
export function retryFailures(
  crawl: CrawlHandle,
  only: { reason: readonly string[]; host: readonly string[] },
): Promise<number> {
  const unknown = only.reason.find((reason) => !Object.hasOwn(FAIL_REASONS, reason));
  if (unknown)
    throw new UsageError(`"${unknown}" is not a reason to fail. There is: ${Object.keys(FAIL_REASONS).join(', ')}.`);
  const hosts = only.host.map(values.parseHost);
  const allows = (list: readonly string[], value: string): boolean => list.length === 0 || list.includes(value);
  return crawl.steering.retry(({ reason, entry }) => allows(only.reason, reason) && allows(hosts, hostOf(entry.url)));
}
