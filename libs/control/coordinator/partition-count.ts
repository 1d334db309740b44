import { UsageError } from '../../base/index.ts';
import { MAX_PARTITIONS } from '../../config/index.ts';
import { type FoundCrawl, isCluster, primariesOf, type RedisClient } from '../../frontier/index.ts';

/** Each partition costs Redis a sweep and its own deliveries of links. With two each, the primaries can still double. */
const PARTITIONS_A_PRIMARY = 2;

/** How many partitions a crawl has, or will have if it is new. */
export function partitionCountOf(redis: RedisClient, given: number | undefined, found: FoundCrawl | undefined): number {
  if (!isCluster(redis) && (given ?? 1) > 1) {
    throw new UsageError(
      '--partitions needs a Redis Cluster. Give --redis redis+cluster://HOST:PORT, or leave it out.',
    );
  }
  if (found && given !== undefined && given !== found.partitionCount) {
    const fix = 'Leave out --partitions, or give --fresh to start over';
    throw new UsageError(
      `The crawl ${found.name} was started with --partitions ${found.partitionCount}, which cannot change. ${fix}.`,
    );
  }
  const usual = isCluster(redis) ? Math.min(MAX_PARTITIONS, PARTITIONS_A_PRIMARY * primariesOf(redis).length) : 1;
  return found?.partitionCount ?? given ?? usual;
}
