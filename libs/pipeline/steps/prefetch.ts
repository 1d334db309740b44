import { readsSitemaps } from '../../config/index.ts';
import { forbiddenBy, type Robots } from '../../content/index.ts';
import { STRIKES } from '../../frontier/index.ts';
import { originOf, type QueueEntry } from '../../model/index.ts';
import type { Step } from '../extension.ts';
import { TurnOver } from '../request.ts';
import { NO_RULES, type RobotsCache } from '../robots-cache.ts';
import type { Turn } from '../turn.ts';

export const failIfFatal: Step = ({ entry }) =>
  (entry.strikes ?? 0) >= STRIKES.fatal ? { outcome: { outcome: 'failed', reason: 'kills-worker' } } : undefined;

export const skipIfBlocked: Step = (_, { settings, lease }) =>
  settings.block.includes(lease.host) ? { outcome: { outcome: 'skipped', reason: 'blocked' } } : undefined;

export const failIfGivenUp: Step = (_, { lease: { givenUp } }) =>
  givenUp && {
    outcome: { outcome: 'failed', reason: givenUp.reason, detail: `the host was given up: ${givenUp.detail}` },
  };

export const takeSeat: Step = (_, turn) => turn.takeSeat();

export const claimHost: Step = (_, turn) => turn.claimHost();

/** Every turn offers them again, so a worker that dies after storing robots.txt loses none. */
function offerSitemaps(origin: string, { sitemaps }: Robots, entry: QueueEntry, { settings, result }: Turn): void {
  if ((entry.kind && entry.kind !== 'seed') || !readsSitemaps(settings) || !result.isFirstAt(origin)) return;
  const urls = sitemaps.length === 0 && settings.sitemaps !== 'auto' ? [`${origin}/sitemap.xml`] : sitemaps;
  const links = urls.map((url) => ({ url, carries: { kind: 'sitemap', depth: 0 } as const }));
  result.addLinks({ ...entry, url: `${origin}/robots.txt` }, links);
}

export const obeyRobots =
  (cache: RobotsCache): Step =>
  async ({ entry }, turn) => {
    const { settings, lease } = turn;
    const origin = originOf(entry.url);
    const robots = settings.ignoreRobots.includes(lease.host) ? NO_RULES : await cache.consult(origin, entry, turn);
    if ('outcome' in robots) return { outcome: robots };
    if (robots.crawlDelayMs > settings.maxCrawlDelay) {
      return {
        outcome: { outcome: 'skipped', reason: 'crawl-delay', detail: `Crawl-delay: ${robots.crawlDelayMs / 1000}` },
      };
    }
    if (robots.crawlDelayMs > lease.crawlDelayMs) {
      await turn.reportCrawlDelay(robots.crawlDelayMs);
      throw new TurnOver();
    }
    offerSitemaps(origin, robots, entry, turn);
    const rule = forbiddenBy(robots, entry.url);
    return rule === undefined ? undefined : { outcome: { outcome: 'skipped', reason: 'robots', detail: rule } };
  };
