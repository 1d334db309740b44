import { UserError } from '../base/index.ts';
import { fingerprint, hostOf, type PageRecord, type QueueEntry } from '../model/index.ts';
import type { CrawlFolder } from '../storage/index.ts';
import { countersOf } from './counters.ts';
import { encodeEntry, type FailedUrl } from './entry.ts';
import { Failures } from './failures.ts';
import { HostQueue } from './host-queue.ts';
import { CRAWLS_KEY, keysOf, PLAIN_FORMAT, prefixOf, REDIS_FORMAT, RUNNING_KEY } from './keys.ts';
import { chunksOf, type Links } from './links.ts';
import type { Partitions } from './partitions.ts';
import type { RedisClient } from './redis/index.ts';
import type { CrawlRef } from './scripts.ts';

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
  readonly known?: readonly string[];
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
  /** Grows whenever a host is woken. */
  readonly generation: number;
}

export async function findCrawl(redis: RedisClient, name: string): Promise<FoundCrawl | undefined> {
  const { crawl } = keysOf(prefixOf(name));
  const [id, format, state, generation] = await redis.hmget(crawl, 'id', 'format', 'state', 'generation');
  if (Number(format) > REDIS_FORMAT) {
    throw new UserError(
      `The crawl ${name} has Redis format ${format}, and this Weft knows ${REDIS_FORMAT}. Upgrade Weft.`,
    );
  }
  return id ? { name, id, state: state as CrawlState, generation: Number(generation) } : undefined;
}

/** Leaves no key of this name behind. The state goes first, which turns away every script still on its way. */
export async function removeCrawl(redis: RedisClient, name: string): Promise<void> {
  await redis.del(keysOf(prefixOf(name)).crawl);
  for await (const keys of redis.scanStream({ match: `${prefixOf(name)}:*`, count: 2000 })) {
    if (keys.length > 0) await redis.unlink(keys);
  }
  await redis.zrem(RUNNING_KEY, name);
  await redis.srem(CRAWLS_KEY, name);
}

/** Starts and steers a crawl. */
export class Steering {
  private readonly partitions: Partitions;

  constructor(partitions: Partitions) {
    this.partitions = partitions;
  }

  /** False if another crawl holds the name. */
  async create(): Promise<boolean> {
    const { id } = await this.partitions.home.run<{ id: string }>('create', { format: PLAIN_FORMAT });
    return id === this.partitions.home.crawl.id;
  }

  async change({ terms, ...change }: CrawlChange): Promise<Changed> {
    const args = { ...terms, ...change };
    const { newlyBlocked = [], ...changed } = await this.partitions.home.run<Changed & { newlyBlocked?: string[] }>(
      'steer',
      args,
    );
    if (terms) await this.partitions.home.redis.sadd(CRAWLS_KEY, this.partitions.home.crawl.name);
    for (const host of newlyBlocked) await new HostQueue(this.partitions.ofHost(host), host).endDeferrals();
    return changed;
  }

  /** Returns how many were new. */
  async seed(links: Links, { opened = [], known = [], done }: Seeding = {}): Promise<number> {
    const chunks = chunksOf(links);
    let total = 0;
    for (const [at, chunk] of chunks.entries()) {
      const first = at === 0 ? { opened, known } : { opened: [], known: [] };
      const args = { links: chunk, ...first, done: at === chunks.length - 1 ? done : undefined };
      total += (await this.partitions.home.run<{ added: number }>('seed', args)).added;
    }
    return total;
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
    return queued;
  }
}
