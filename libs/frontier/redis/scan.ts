import { prefixOf } from '../keys.ts';
import { primariesOf, type RedisClient } from './client.ts';

/** Some keys of one partition. */
interface KeyBatch {
  readonly prefix: string;
  readonly keys: string[];
}

/** Every key of a crawl, whatever its partitions. On a Cluster it may miss those whose slot moves meanwhile. */
export async function* keysOfCrawl(redis: RedisClient, name: string): AsyncGenerator<KeyBatch> {
  const start = prefixOf(name).slice(0, -1);
  // A folder's name may hold what a pattern would act on.
  const match = `${start.replace(/[\\*?[\]]/g, '\\$&')}[/}]*`;
  for (const primary of primariesOf(redis)) {
    for await (const found of primary.scanStream({ match, count: 2000 })) {
      const batches = new Map<string, string[]>();
      for (const key of found as string[]) {
        const prefix = key.slice(0, key.indexOf('}', start.length) + 1);
        const keys = batches.get(prefix) ?? [];
        batches.set(prefix, keys);
        keys.push(key);
      }
      for (const [prefix, keys] of batches) yield { prefix, keys };
    }
  }
}
