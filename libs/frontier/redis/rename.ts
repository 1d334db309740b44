import type { Cluster, Redis } from 'ioredis';
import { CRAWLS_KEY, declaredKeysOf, keysOf, prefixOf } from '../keys.ts';
import { prefixesOf } from '../placement.ts';
import { isCluster, type RedisClient, serverOf } from './client.ts';
import { removeCrawl } from './remove.ts';
import { keysOfCrawl } from './scan.ts';

async function renameKeys(redis: Redis, from: string, to: string): Promise<void> {
  const found = new Set<string>();
  for await (const { keys } of keysOfCrawl(redis, from)) for (const key of keys) found.add(key);
  const transaction = redis.multi();
  // A key that has expired since the scan fails alone.
  for (const key of found) transaction.rename(key, prefixOf(to) + key.slice(prefixOf(from).length));
  await transaction.srem(CRAWLS_KEY, from).sadd(CRAWLS_KEY, to).exec();
}

async function copyKey(cluster: Cluster, from: string, to: string): Promise<void> {
  const [value, keepMs] = await Promise.all([cluster.dumpBuffer(from), cluster.pttl(from)]);
  if (value) await cluster.restore(to, Math.max(0, keepMs), value, 'REPLACE');
}

/** A key cannot be renamed into another slot. The state is copied last, so a copy that is cut off is made anew. */
async function copyKeys(cluster: Cluster, from: string, to: string): Promise<void> {
  const before = keysOf(prefixOf(from));
  const after = keysOf(prefixOf(to));
  const count = Number((await cluster.hget(before.crawl, 'partitions')) ?? 1);
  const oldPrefixes = prefixesOf(from, count);
  const newPrefixes = prefixesOf(to, count);
  await removeCrawl(cluster, to);
  const owners = await settledSlots(cluster, oldPrefixes);
  for await (const { prefix, keys } of keysOfCrawl(cluster, from)) {
    const target = newPrefixes[oldPrefixes.indexOf(prefix)];
    const wanted = target ? keys.filter((key) => key !== before.crawl && key !== before.partitions) : [];
    await Promise.all(wanted.map((key) => copyKey(cluster, key, target + key.slice(prefix.length))));
  }
  // The scan may have missed keys that moved.
  if (owners !== (await settledSlots(cluster, oldPrefixes))) return copyKeys(cluster, from, to);
  await cluster.rpush(after.partitions, ...newPrefixes);
  await cluster.sadd(CRAWLS_KEY, to);
  await copyKey(cluster, before.crawl, after.crawl);
  await removeCrawl(cluster, from);
}

/** Waits until none of these partitions is moving, and says where they are. */
async function settledSlots(cluster: Cluster, prefixes: readonly string[]): Promise<string> {
  await Promise.all(prefixes.map((prefix) => cluster.exists(declaredKeysOf(prefix))));
  return prefixes.map((prefix) => serverOf(cluster, prefix)).join();
}

/** Gives all of a crawl's keys another name, as in one step. No process may be serving the crawl. */
export const renameCrawl = (redis: RedisClient, from: string, to: string): Promise<void> =>
  isCluster(redis) ? copyKeys(redis, from, to) : renameKeys(redis, from, to);
