import { fingerprint, hostOf, type QueueEntry, type ScheduleSummary } from '../model/index.ts';
import type { CrawlFolder } from '../storage/index.ts';
import { decodeEntry } from './entry.ts';
import { HostQueue } from './host-queue.ts';
import type { Trouble } from './pace.ts';
import type { Partitions } from './partitions.ts';
import { slotsInTurn } from './replies.ts';
import { CrawlGone, type Scripts } from './scripts.ts';
import { Backlog } from './spill/backlog.ts';
import { SpillFiles } from './spill/files.ts';
import type { CrawlState } from './steering.ts';
import type { WebhookStatus } from './webhook.ts';

/** The crawl's own hash and its counters, as of one instant. */
export interface Snapshot {
  readonly state: CrawlState;
  readonly endedBy: string | null;
  readonly fault: string | undefined;
  readonly webhook: WebhookStatus | null;
  readonly options: Readonly<Record<string, unknown>>;
  readonly elapsedMs: number;
  readonly isSeeding: boolean;
  readonly hosts: number;
  readonly counts: Readonly<Record<string, number>>;
  /** As the coordinator of a continuous crawl last gave it. */
  readonly schedule: ScheduleSummary | undefined;
  /** Redis's clock. */
  readonly now: number;
}

export interface HostState {
  readonly host: string;
  readonly queued: number;
  /** Of those, the ones that wait for a retry. */
  readonly retrying: number;
  readonly retryReason: string | null;
  readonly turns: number;
  /** The address at which it waits for a seat, if it does. */
  readonly crowdedAt: string | null;
  /** It waits for another crawl that asks the same host. */
  readonly isYielding: boolean;
  readonly gapMs: number;
  readonly crawlDelayMs: number;
  readonly responseMs: number | null;
  readonly trouble: Trouble | null;
  /** When its next request may go, by Redis's clock. */
  readonly dueAt: number;
}

export type WaitingUrl = { readonly entry: QueueEntry } & (
  | { readonly where: 'queue'; readonly ahead: number }
  | { readonly where: 'retry'; readonly until: number }
  | { readonly where: 'lease' | 'backlog' }
);

/** Looks without touching, so it answers also while Redis is full. */
export class Inspection {
  private readonly partitions: Partitions;

  constructor(partitions: Partitions) {
    this.partitions = partitions;
  }

  /** The tokens of leases that are out, or were taken back and may not be in the folder's void lists yet. */
  async unsettledLeases(): Promise<string[]> {
    const tokens = await this.partitions.map(async ({ redis, keys }) => {
      // A token moves from the first key to the second, so none is missed in this order.
      const out = await redis.zrange(keys.leases, 0, '-1');
      return [...out, ...(await redis.smembers(keys.void))];
    });
    return tokens.flat();
  }

  /** Redis's clock, as a lease is stamped with it. Of several servers' clocks, it is the one that is furthest ahead. */
  async microseconds(): Promise<number> {
    return Math.max(...(await this.partitions.map((scripts) => scripts.microseconds())));
  }

  async snapshot(): Promise<Snapshot> {
    const { home, crawl } = this.partitions;
    const [stored, counts, seeding, hosts, now] = await Promise.all([
      home.redis.hgetall(home.keys.crawl),
      this.counts(),
      home.redis.exists(home.keys.seeding),
      this.partitions.map(({ redis, keys }) => redis.zcard(keys.hosts)),
      home.now(),
    ]);
    if (stored.id !== crawl.id) throw new CrawlGone(crawl.name);
    return {
      state: stored.state as CrawlState,
      endedBy: stored.endedBy ?? null,
      fault: stored.fault,
      webhook: JSON.parse(stored.webhook ?? 'null'),
      options: JSON.parse(stored.options ?? '{}'),
      elapsedMs: Number(stored.elapsedMs),
      isSeeding: seeding === 1,
      hosts: hosts.reduce((sum, count) => sum + count),
      counts,
      schedule: stored.schedule ? JSON.parse(stored.schedule) : undefined,
      now,
    };
  }

  private async counts(): Promise<Snapshot['counts']> {
    const sums: Record<string, number> = {};
    for (const counts of await this.partitions.map(({ redis, keys }) => redis.hgetall(keys.counts))) {
      for (const [name, count] of Object.entries(counts)) sums[name] = (sums[name] ?? 0) + Number(count);
    }
    return sums;
  }

  /** The hosts that hold most of the queue. */
  async hosts(limit: number, offset = 0): Promise<HostState[]> {
    const names = await this.partitions.highest('hosts', limit, offset);
    return Promise.all(names.map((host) => this.host(host)));
  }

  async host(host: string): Promise<HostState> {
    const scripts = this.partitions.ofHost(host);
    const { redis, keys } = scripts;
    const [state, queued, inQueue, aheadMs] = await Promise.all([
      redis.hgetall(keys.host + host),
      redis.zscore(keys.hosts, host),
      new HostQueue(scripts, host).size(),
      this.aheadOfHome(scripts),
    ]);
    return {
      host,
      queued: Number(queued),
      retrying: Math.max(0, Number(queued) - inQueue),
      retryReason: state.waitsFor ?? null,
      turns: slotsInTurn(state).length,
      crowdedAt: state['slot:0'] === 'crowded' ? (state.address ?? host) : null,
      isYielding: state.yields === '1',
      gapMs: Number(state.gapMs ?? 0),
      crawlDelayMs: Number(state.crawlDelayMs ?? 0),
      responseMs: state.responseMs ? Number(state.responseMs) : null,
      trouble: JSON.parse(state.trouble ?? 'null'),
      dueAt: Math.max(Number(state['clock:0'] ?? 0), Number(state.notBefore ?? 0)) - aheadMs,
    };
  }

  /** Times are given by home's clock, whichever server they are from. */
  private async aheadOfHome(scripts: Scripts): Promise<number> {
    const { home } = this.partitions;
    if (scripts === home) return 0;
    const [there, atHome] = await Promise.all([scripts.now(), home.now()]);
    return there - atHome;
  }

  /** Whether a URL was ever queued, and not dropped since. */
  async hasSeen(url: string): Promise<boolean> {
    const scripts = this.partitions.ofHost(hostOf(url));
    return 'found' in (await scripts.run<object>('met', { items: [fingerprint(url)] }));
  }

  /** Where a URL waits, in whatever spelling. It reads its host's queue and the backlog, so it is for people's questions. */
  async find(url: string, folder?: CrawlFolder): Promise<WaitingUrl | undefined> {
    const host = hostOf(url);
    const scripts = this.partitions.ofHost(host);
    const { redis, keys } = scripts;
    const key = fingerprint(url);
    const isWanted = (entry: QueueEntry): boolean => fingerprint(entry.url) === key;
    const queue = new HostQueue(scripts, host, folder);
    const queued = await queue.findQueued(isWanted);
    if (queued) return { ...queued, where: 'queue' };
    for (const lease of await redis.hvals(keys.leased)) {
      const entry = lease.startsWith(`${host} `) && lease.split('\n').slice(1).map(decodeEntry).find(isWanted);
      if (entry) return { entry, where: 'lease' };
    }
    const deferred = await queue.findDeferred(isWanted);
    if (deferred) return { ...deferred, until: deferred.until - (await this.aheadOfHome(scripts)), where: 'retry' };
    for await (const entries of new Backlog(new SpillFiles(scripts, folder)).entries(host)) {
      const entry = entries.find(isWanted);
      if (entry) return { entry, where: 'backlog' };
    }
    return undefined;
  }
}
