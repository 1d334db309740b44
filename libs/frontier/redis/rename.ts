import { CRAWLS_KEY, prefixOf } from '../keys.ts';
import type { RedisClient } from './connect.ts';

/** Gives all of a crawl's keys another name in one transaction. No process may be serving the crawl. */
export async function renameCrawl(redis: RedisClient, from: string, to: string): Promise<void> {
  const prefix = prefixOf(from);
  const keys = new Set<string>();
  // A folder's name may hold what a pattern would act on.
  const match = `${prefix.replace(/[\\*?[\]]/g, '\\$&')}:*`;
  for await (const found of redis.scanStream({ match, count: 2000 })) for (const key of found) keys.add(key);
  const transaction = redis.multi();
  // A key that has expired since the scan fails alone.
  for (const key of keys) transaction.rename(key, prefixOf(to) + key.slice(prefix.length));
  await transaction.srem(CRAWLS_KEY, from).sadd(CRAWLS_KEY, to).exec();
}
