// One page through a worker's own turns, with no Redis and no folder: a cluster of one, in memory.
import { sleep } from '../base/index.ts';
import type { Commit, Frontier, HostClaim, Lease } from '../frontier/index.ts';
import { createFetcher } from '../http/fetch/index.ts';
import { type Candidate, hostOf, type Post, type QueueEntry, requestName } from '../model/index.ts';
import { isCoveredBy, judge, landingArea, scopeRules, seedArea } from '../scope/index.ts';
import { candidateOf } from './candidate.ts';
import { type CrawlSetup, createTurnContext, type WorkerServices } from './context.ts';
import { unsharedRobots } from './robots-cache.ts';
import { takeTurn } from './take-turn.ts';
import type { LeaseHandle } from './turn.ts';
import type { Visit } from './visit.ts';

export interface TriedUrl {
  readonly redirects: readonly string[];
  readonly visit: Visit;
  /** Each with the scope's refusal, if it has one. */
  readonly links: readonly Candidate[];
}

const never = new AbortController().signal;

const endlessHandle: LeaseHandle = {
  ending: never,
  lost: never,
  turnMs: 3000,
  isValid: () => true,
  isCrowded: () => false,
  rest: (ms) => sleep(ms),
  takesNext: () => false,
  retain: () => true,
};

type FrontierOfTurn = WorkerServices['frontier'];

/** Keeps only what one turn hands to the next: the clock and the cookies. */
class MemoryFrontier implements FrontierOfTurn {
  private readonly seedHosts: ReadonlySet<string>;
  private readonly cookies: Record<string, string> = {};
  private crawlDelayMs = 0;
  private waitMs = 0;

  constructor(seeds: readonly string[]) {
    this.seedHosts = new Set(seeds.map(hostOf));
  }

  lease(entry: QueueEntry): Lease {
    const host = hostOf(entry.url);
    return {
      token: '',
      host,
      slot: 0,
      lane: 'render',
      entries: [entry],
      leasedAt: 0,
      revision: 0,
      waitMs: this.waitMs,
      gapMs: 0,
      crawlDelayMs: this.crawlDelayMs,
      streak: 0,
      hasAnswered: false,
      mayBePrivate: this.seedHosts.has(host),
      isAddressCrowded: false,
      givenUp: undefined,
      traps: new Map(),
      cookies: this.cookies,
    };
  }

  async commit(_: Lease, { pace, cookies }: Commit): Promise<boolean> {
    this.waitMs = Math.max(pace.restMs, this.crawlDelayMs);
    for (const [field, cookie] of Object.entries(cookies)) {
      if (cookie === null) delete this.cookies[field];
      else this.cookies[field] = cookie;
    }
    return true;
  }

  async slow(_: Lease, cause: Parameters<Frontier['slow']>[1]): Promise<void> {
    if ('crawlDelayMs' in cause) this.crawlDelayMs = cause.crawlDelayMs;
  }

  async claimHost(): Promise<HostClaim> {
    return { waitMs: 0, release: async () => {} };
  }

  async inScope(): Promise<string[]> {
    return [];
  }

  async seat(): Promise<boolean> {
    return true;
  }

  async mayBePrivate(host: string): Promise<boolean> {
    return this.seedHosts.has(host);
  }
}

function firstOfEachRequest(links: readonly Candidate[]): Candidate[] {
  const byName = new Map<string, Candidate>();
  for (const link of links) if (!byName.has(requestName(link))) byName.set(requestName(link), link);
  return [...byName.values()];
}

/** Fetches a URL and follows its redirects. `seeds` make the scope; the URL itself does, if there are none. */
export async function tryUrl(url: string, seeds: readonly string[], setup: CrawlSetup, post?: Post): Promise<TriedUrl> {
  const { settings } = setup;
  const areas = new Set((seeds.length > 0 ? seeds : [url]).map((seed) => seedArea(seed, settings.scope)));
  const rules = scopeRules(settings);
  const frontier = new MemoryFrontier([url, ...seeds]);
  const visits: Visit[] = [];
  const services: WorkerServices = {
    frontier,
    fetcher: createFetcher({ dns: settings.dns }),
    store: async () => {},
    warn: () => {},
    onVisit: (visit) => visits.push(visit),
  };
  const context = createTurnContext(setup, services, unsharedRobots);
  const redirects: string[] = [];
  let entry: QueueEntry = { url, depth: 0, via: null, anchor: null, seed: url, kind: 'seed', post };
  try {
    for (;;) {
      // There is one try, so it is the last.
      await takeTurn(frontier.lease({ ...entry, attempts: settings.retries }), endlessHandle, context);
      const visit = visits.pop();
      if (!visit) continue;
      if (entry.chain && !visit.record.location) areas.add(landingArea(entry, settings.scope));
      const links = visit.links.map((link): Candidate => {
        const candidate = candidateOf(visit.entry, link);
        return { ...candidate, refusal: judge(rules, candidate, isCoveredBy(areas, link.url, settings.scope)) };
      });
      const [target] = links;
      if (!visit.record.location || !target || target.refusal)
        return { redirects, visit, links: firstOfEachRequest(links) };
      redirects.push(entry.url);
      entry = target;
    }
  } finally {
    await services.fetcher.close();
  }
}
