import { unlessAborted } from '../base/index.ts';
import { siteOf } from '../model/index.ts';
import type { ScriptName } from './assemble.ts';
import { prefixOf } from './keys.ts';
import { partitionNumberOf, prefixesOf } from './placement.ts';
import { serverOf } from './redis/client.ts';
import type { RedisClient } from './redis/index.ts';
import { pairsOf } from './replies.ts';
import { type CrawlRef, Scripts } from './scripts.ts';

/** A partition that takes longer is moving or failing over, and the others go on without it. */
const STALL_MS = 2000;

export function groupBy<Key, Item>(items: readonly Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    group.push(item);
  }
  return groups;
}

/**
 * A crawl's keyspaces. All that belongs to a host is in the partition of its registrable domain, and a script sees one
 * partition. On a single Redis there is one.
 */
export class Partitions {
  readonly redis: RedisClient;
  readonly crawl: CrawlRef;
  /** The first partition. It also holds what is of the whole crawl: state, options, feeds, processes and the login. */
  readonly home: Scripts;
  readonly others: readonly Scripts[];
  readonly all: readonly Scripts[];
  private readonly stalled = new Set<string>();

  /** With `onTrouble`, a script that Redis refuses for now is sent again until it runs. */
  constructor(redis: RedisClient, crawl: CrawlRef, onTrouble?: (trouble: string) => void) {
    this.redis = redis;
    this.crawl = crawl;
    const [, ...prefixes] = prefixesOf(crawl.name, crawl.partitionCount ?? 1);
    this.home = new Scripts(redis, crawl, { partition: 0, prefix: prefixOf(crawl.name) }, onTrouble);
    this.others = prefixes.map((prefix, at) => new Scripts(redis, crawl, { partition: at + 1, prefix }, onTrouble));
    this.all = [this.home, ...this.others];
  }

  ofHost(host: string): Scripts {
    if (this.others.length === 0) return this.home;
    return this.all[partitionNumberOf(siteOf(host), this.all.length)] ?? this.home;
  }

  /** A lease's token ends in the number of its partition, unless that is home. */
  tokenAt(host: string, token: string): string {
    const { partition } = this.ofHost(host);
    return partition === 0 ? token : `${token}/${partition}`;
  }

  ofToken(token: string): Scripts {
    return this.all[Number(token.split('/')[1] ?? 0)] ?? this.home;
  }

  /** Changes when a partition has come to another server, which may lack its last writes. */
  get servers(): string {
    return this.all.map(({ redis, prefix }) => serverOf(redis, prefix)).join();
  }

  async isOut(token: string): Promise<boolean> {
    const scripts = this.ofToken(token);
    return (await scripts.ask((redis) => redis.hexists(scripts.keys.leased, token))) === 1;
  }

  /** Runs a script in which a lease may hold a claim. It cannot see whether a lease of another partition has ended. */
  async runOnClaim<Reply>(scripts: Scripts, script: ScriptName, args: object): Promise<Reply> {
    const { holder, ...reply } = await scripts.run<{ holder?: string }>(script, args);
    if (!holder || this.ofToken(holder) === scripts || (await this.isOut(holder))) return reply as Reply;
    return scripts.run(script, { ...args, ended: holder });
  }

  /** Undefined if the work takes too long. It then goes on unheard, and none of that name starts until it is over. */
  async unlessStalled<Reply>(name: string, work: () => Promise<Reply>): Promise<Reply | undefined> {
    if (this.stalled.has(name)) return undefined;
    const working = work().then((reply) => ({ reply }));
    const done = await unlessAborted(AbortSignal.timeout(STALL_MS), working);
    if (done) return done.reply;
    this.stalled.add(name);
    void Promise.allSettled([working]).then(() => this.stalled.delete(name));
    return undefined;
  }

  /** The items by the partitions of their hosts, in their order. A partition that has none is left out. */
  group<Item>(items: readonly Item[], hostOf: (item: Item) => string): Map<Scripts, Item[]> {
    return groupBy(items, (item) => (this.others.length === 0 ? this.home : this.ofHost(hostOf(item))));
  }

  /** Asks all partitions at once. */
  map<Reply>(ask: (scripts: Scripts) => Promise<Reply>): Promise<Reply[]> {
    return Promise.all(this.all.map(ask));
  }

  /** The hosts that score highest in one of the sorted sets, over all partitions. */
  async highest(set: 'hosts' | 'trapped', limit: number, offset = 0): Promise<string[]> {
    const last = offset + limit - 1;
    if (this.others.length === 0) return this.redis.zrevrange(this.home.keys[set], offset, last);
    const replies = await this.map(({ redis, keys }) => redis.zrevrange(keys[set], 0, last, 'WITHSCORES'));
    const scored = pairsOf(replies.flat()).sort(([, one], [, other]) => Number(other) - Number(one));
    return scored.slice(offset, last + 1).map(([host]) => host);
  }
}
