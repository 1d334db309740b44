import { UserError } from '../base/index.ts';
import { fingerprint, hostOf, type PageRecord, type QueueEntry } from '../model/index.ts';
import type { CrawlFolder } from '../storage/index.ts';
import { countersOf } from './counters.ts';
import { encodeEntry, type FailedUrl } from './entry.ts';
import { Failures } from './failures.ts';
import { endDeferrals } from './following.ts';
import { CRAWLS_KEY, keysOf, PARTITIONED_FORMAT, PLAIN_FORMAT, prefixOf, REDIS_FORMAT } from './keys.ts';
import { chunksByPartition, hostOfKey } from './link-routes.ts';
import type { Links, UrlKey } from './links.ts';
import type { Partitions } from './partitions.ts';
import { bringInLine, passOn } from './pass-on.ts';
import { isCluster, type RedisClient } from './redis/index.ts';
import type { CrawlRef, Scripts } from './scripts.ts';

/** `deleted` lasts only while the crawl's processes leave. */
export type CrawlState = 'running' | 'paused' | 'stopped' | 'finished' | 'deleted';

/** Whether its processes stay with it. */
export const isLive = (state: CrawlState): boolean => state === 'running' || state === 'paused';

/** The options as workers read them, and the few that the scripts enforce. */
export interface CrawlTerms {
  readonly options: string;
  readonly slots: number;
  readonly seats: number;
  /** The least and the most that --delay can ask for. */
  readonly delayMs: number;
  readonly longestDelayMs: number;
  readonly blocked: readonly string[];
  readonly perSeed: number | undefined;
  /** How many --prefer patterns there are, if any. */
  readonly prefers: number | undefined;
  readonly maxPages: number | undefined;
  readonly maxTimeMs: number | undefined;
  /** Set with --recrawl, under which only --max-time ends the crawl. */
  readonly recrawls?: 1 | undefined;
  /** In bytes, for all partitions together. */
  readonly queueMemory: number | undefined;
}

export interface CrawlChange {
  readonly terms?: CrawlTerms;
  /** Forgets which hosts were given up, as new terms do too. */
  readonly revise?: true;
  readonly seedFiles?: readonly string[];
  readonly state?: CrawlState;
  /** The states that `state` may replace. */
  readonly from?: readonly CrawlState[];
  /** Why the crawl cannot go on, as one line for the user. */
  readonly fault?: string;
}

export interface Seeding {
  /** Hosts that may have a private address. */
  readonly opened?: readonly string[];
  /** Fingerprints to count as seen, so that they are never fetched. */
  readonly known?: readonly UrlKey[];
  /** The seed file that this chunk is the last of. */
  readonly done?: string;
}

/** A URL that was only link-checked, with the entry that it has as a page. */
export interface CheckedUrl {
  readonly entry: QueueEntry;
  readonly record: Pick<PageRecord, 'url' | 'outcome' | 'reason' | 'status'>;
}

/** A check that was answered stays counted, as it stays in the export, until the page's commit replaces it. */
function promotionOf({ entry, record: { url, outcome, reason, status } }: CheckedUrl): object {
  const wasFetched = outcome === 'fetched';
  const ofAnswer = (status ?? 0) >= 400 ? ['answered-4xx'] : [];
  return {
    url,
    host: hostOf(entry.url),
    entry: encodeEntry({ ...entry, isRefetch: wasFetched || undefined }),
    marker: fingerprint(`promoted:${url}`),
    seed: entry.seed,
    hasFailed: outcome === 'failed',
    counters: wasFetched ? ofAnswer : countersOf('check', outcome, reason),
  };
}

export interface Changed {
  readonly was: CrawlState;
  readonly state: CrawlState;
  /** The seed files that are not wholly in yet. */
  readonly seeding?: readonly string[];
}

export const listCrawls = async (redis: RedisClient): Promise<string[]> => (await redis.smembers(CRAWLS_KEY)).sort();

export interface FoundCrawl extends CrawlRef {
  readonly state: CrawlState;
  /** Grows whenever a host is woken at home, or the crawl is reopened. */
  readonly generation: number;
}

export async function findCrawl(redis: RedisClient, name: string): Promise<FoundCrawl | undefined> {
  const { crawl } = keysOf(prefixOf(name));
  const fields = ['id', 'format', 'state', 'generation', 'partitions'];
  const [id, format, state, generation, partitions] = await redis.hmget(crawl, ...fields);
  if (Number(format) > REDIS_FORMAT) {
    throw new UserError(
      `The crawl ${name} has Redis format ${format}, and this Weft knows ${REDIS_FORMAT}. Upgrade Weft.`,
    );
  }
  if (!id) return undefined;
  return {
    name,
    id,
    state: state as CrawlState,
    generation: Number(generation),
    partitionCount: Number(partitions ?? 1),
  };
}

/** Starts and steers a crawl. */
export class Steering {
  private readonly partitions: Partitions;

  constructor(partitions: Partitions) {
    this.partitions = partitions;
  }

  /** False if another crawl holds the name. */
  async create(): Promise<boolean> {
    const { home, others, all, redis, crawl } = this.partitions;
    const common =
      others.length > 0 ? { format: PARTITIONED_FORMAT, partitions: all.length } : { format: PLAIN_FORMAT };
    const prefixes = isCluster(redis) ? all.map(({ prefix }) => prefix) : [];
    // A crawl is found at home, so that is made last.
    for (const scripts of [...others, home]) {
      const own = scripts === home ? { prefixes } : { partition: scripts.partition };
      const { id } = await scripts.runConfirmed<{ id: string }>('create', { ...common, ...own });
      if (id !== crawl.id) return false;
    }
    return true;
  }

  async change({ terms, ...change }: CrawlChange): Promise<Changed> {
    const { home, redis, crawl } = this.partitions;
    const { options, ...enforced } = terms ?? {};
    const args = { ...change, options, terms: terms && JSON.stringify(enforced) };
    const { newlyBlocked, ...changed } = await home.run<Changed & { newlyBlocked?: string[] }>('steer', args);
    // A Redis that is full refuses even an addition that would change nothing.
    if (terms)
      await home.ask(async () => (await redis.sismember(CRAWLS_KEY, crawl.name)) || redis.sadd(CRAWLS_KEY, crawl.name));
    await endDeferrals(home, newlyBlocked);
    await bringInLine(this.partitions);
    return changed;
  }

  /** Returns how many were new. */
  async seed(links: Links, { opened = [], known = [], done }: Seeding = {}): Promise<number> {
    const { partitions } = this;
    const { home } = partitions;
    const chunks = chunksByPartition(partitions, links, home);
    const openedIn = partitions.group(opened, (host) => host);
    const knownIn = partitions.group(known, hostOfKey);
    const seedOne = async (scripts: Scripts): Promise<number> => {
      const first = { opened: openedIn.get(scripts), known: knownIn.get(scripts)?.map(({ key }) => key) };
      const own = chunks.get(scripts) ?? [undefined];
      let added = 0;
      for (const [at, chunk] of own.entries()) {
        const isLast = scripts === home && at === own.length - 1;
        const args = { links: chunk, ...(at === 0 && first), done: isLast ? done : undefined };
        added += (await scripts.runConfirmed<{ added: number }>('seed', args)).added;
      }
      return added;
    };
    const concerned = partitions.others.filter((each) => chunks.has(each) || openedIn.has(each) || knownIn.has(each));
    // A feed is done only once the other partitions have all of it.
    const elsewhere = await Promise.all(concerned.map(seedOne));
    const atHome = await seedOne(home);
    await passOn(partitions, [...concerned, home]);
    return elsewhere.reduce((sum, added) => sum + added, atHome);
  }

  /** Queues checked URLs as pages, each once. Returns the entries that it queued. */
  async promote(checked: readonly CheckedUrl[], folder?: CrawlFolder): Promise<QueueEntry[]> {
    const queued = new Set<string>();
    for (const [scripts, own] of this.partitions.group(checked, ({ entry }) => hostOf(entry.url))) {
      const failed = new Set(own.flatMap(({ record }) => (record.outcome === 'failed' ? record.url : [])));
      const reply = await new Failures(scripts, folder).withInRedis(failed, () =>
        scripts.run<{ queued?: string[] }>('promote', { pages: own.map(promotionOf) }),
      );
      for (const url of reply.queued ?? []) queued.add(url);
      await passOn(this.partitions, [scripts]);
    }
    return checked.filter(({ record }) => queued.has(record.url)).map(({ entry }) => entry);
  }

  /** The tokens of the leases that are out and have not run out. */
  async liveLeases(): Promise<string[]> {
    const tokens = await this.partitions.map(async (scripts) =>
      scripts.redis.zrangebyscore(scripts.keys.leases, await scripts.now(), '+inf'),
    );
    return tokens.flat();
  }

  /** The folder is needed for those that are spilled. */
  async *failures(folder?: CrawlFolder): AsyncGenerator<FailedUrl[]> {
    for (const scripts of this.partitions.all) yield* new Failures(scripts, folder).all();
  }

  /** Returns how many were queued. */
  async retry(isWanted: (failure: FailedUrl) => boolean, folder?: CrawlFolder): Promise<number> {
    let revised: Promise<unknown> | undefined;
    const reviseOnce = (): Promise<unknown> => {
      revised ??= this.change({ revise: true });
      return revised;
    };
    let queued = 0;
    for (const scripts of this.partitions.all)
      queued += await new Failures(scripts, folder).retry(isWanted, reviseOnce);
    await passOn(this.partitions, this.partitions.all);
    return queued;
  }
}
