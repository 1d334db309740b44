import { siteOf } from '../model/index.ts';
import { partitionNumberOf } from './keys.ts';
import type { RedisClient } from './redis/index.ts';
import { pairsOf } from './replies.ts';
import { type CrawlRef, Scripts } from './scripts.ts';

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

  /** With `onTrouble`, a script that Redis refuses for now is sent again until it runs. */
  constructor(redis: RedisClient, crawl: CrawlRef, onTrouble?: (trouble: string) => void) {
    this.redis = redis;
    this.crawl = crawl;
    const open = (partition: number): Scripts => new Scripts(redis, crawl, partition, onTrouble);
    this.home = open(0);
    this.others = Array.from({ length: (crawl.partitionCount ?? 1) - 1 }, (_, at) => open(at + 1));
    this.all = [this.home, ...this.others];
  }

  ofHost(host: string): Scripts {
    if (this.others.length === 0) return this.home;
    return this.all[partitionNumberOf(siteOf(host), this.all.length)] ?? this.home;
  }

  /** The items by the partitions of their hosts, in their order. A partition that has none is left out. */
  group<Item>(items: readonly Item[], hostOf: (item: Item) => string): Map<Scripts, Item[]> {
    const groups = new Map<Scripts, Item[]>();
    for (const item of items) {
      const scripts = this.others.length === 0 ? this.home : this.ofHost(hostOf(item));
      const group = groups.get(scripts) ?? [];
      groups.set(scripts, group);
      group.push(item);
    }
    return groups;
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
