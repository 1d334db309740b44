import { CRAWLS_KEY, keysOf, prefixOf, RUNNING_KEY } from '../keys.ts';
import type { RedisClient } from './client.ts';
import { keysOfCrawl } from './scan.ts';

/** Leaves no key of this name behind. The state goes first, which turns away every script still on its way. */
export async function removeCrawl(redis: RedisClient, name: string): Promise<void> {
  await redis.del(keysOf(prefixOf(name)).crawl);
  for (let isGone = false; !isGone; ) {
    isGone = true;
    for await (const { keys } of keysOfCrawl(redis, name)) {
      await redis.unlink(keys);
      isGone = false;
    }
  }
  await redis.zrem(RUNNING_KEY, name);
  await redis.srem(CRAWLS_KEY, name);
}
