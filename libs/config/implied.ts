// What follows from a crawl's settings taken together.
import type { Settings } from './crawl.ts';
import { DEFAULT_SEATS } from './options/pace.ts';
import { DEFAULT_DEPTH } from './options/scope.ts';
import { steers } from './rules.ts';
import { isSecretHeader } from './secrets.ts';

/** The requests that one IP address may get at once. The default is raised to --host-concurrency, if that is more. */
export const seatsOf = ({ ipConcurrency, hostConcurrency }: Settings): number =>
  ipConcurrency === DEFAULT_SEATS ? Math.max(ipConcurrency, hostConcurrency) : ipConcurrency;

/** Whether the crawl goes only where its rules send it. */
export const isSteered = ({ rules, unmatched }: Settings): boolean => unmatched === 'skip' && rules.some(steers);

/** Whether sites may take the crawl for one of their users. A plain header such as Accept-Language does not do that. */
export const hasCredentials = ({ login, cookies, basicAuth, header }: Settings): boolean =>
  Boolean(login || cookies) || basicAuth.length > 0 || header.some(({ name }) => isSecretHeader(name));

/** Whether the sitemaps that robots.txt names are read. */
export function readsSitemaps(settings: Settings): boolean {
  const { sitemaps, maxDepth, maxPages, maxPagesPerSeed } = settings;
  if (sitemaps !== 'auto') return sitemaps !== 'off';
  return maxDepth === DEFAULT_DEPTH && maxPages === null && maxPagesPerSeed === null && !isSteered(settings);
}

/** Whether the crawl needs a renderer, for its pages or for its login. */
export const usesBrowser = ({ render, login }: Settings): boolean => render !== 'off' || login?.steps !== undefined;

/** The soonest that a page is visited again, as to confirm that it is gone. Never, with --recrawl off. */
export function soonestRevisitOf({ recrawl, recrawlMin }: Settings): number {
  if (recrawl === 'off') return Infinity;
  return recrawl === 'auto' ? recrawlMin : Math.min(recrawl, recrawlMin);
}
