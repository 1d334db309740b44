// A feed's name, such as `baseline@50`, has a stamp of what it depends on, so that it is fed again when that changes.
import { hash } from 'node:crypto';
import type { Settings } from '../../config/index.ts';
import { type CrawlFolder, seedFiles } from '../../storage/index.ts';

/**
 * In the order of feeding: only what waited before needs sifting, a seed is queued with its earlier response, and
 * refusals are judged by the whole scope.
 */
export const FEED_KINDS = ['sift', 'baseline', 'seeds', 'refusals'] as const;
export type FeedKind = (typeof FEED_KINDS)[number];

export interface FeedRequest {
  readonly feeds: readonly string[];
  readonly settings: Settings;
  readonly signal?: AbortSignal;
}

/** Redis may still list `spares-under-N`, by which release 0.1.0 took up refusals. */
export const kindOfFeed = (feed: string): FeedKind => FEED_KINDS.find((kind) => feed.startsWith(kind)) ?? 'refusals';

const stampOf = (...values: unknown[]): string => hash('sha256', JSON.stringify(values)).slice(0, 16);

export const siftFeedOf = ({ exclude, maxDepth, prefer, defer }: Settings): string =>
  `sift@${stampOf(exclude, maxDepth, prefer, defer)}`;

export async function feedsOf(folder: CrawlFolder, settings: Settings): Promise<string[]> {
  const { baseline, maxPagesPerSeed, include, exclude, maxDepth, traps, notTrap } = settings;
  const files = await seedFiles(folder);
  const baselineFeed = maxPagesPerSeed === null ? 'baseline' : `baseline@${maxPagesPerSeed}`;
  // Only a continuous crawl refuses URLs for its page limit.
  const pageLimit = settings.recrawl === 'off' || settings.maxPages === null ? [] : [settings.maxPages];
  const refusalsFeed = `refusals@${stampOf(files, maxPagesPerSeed, include, exclude, maxDepth, traps, notTrap, ...pageLimit)}`;
  return [siftFeedOf(settings), ...(baseline ? [baselineFeed] : []), ...files, refusalsFeed];
}
