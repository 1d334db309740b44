// What a server says of itself.
import slotOf from 'cluster-key-slot';
import type { Redis } from 'ioredis';
import { UserError } from '../../base/index.ts';
import { isCluster, primariesOf, type RedisClient } from './client.ts';

async function infoOf(redis: Redis): Promise<Record<string, string | undefined>> {
  const text = await redis.info('server', 'memory', 'persistence', 'replication', 'cluster').catch(() => redis.info());
  const lines = text.split('\r\n');
  return Object.fromEntries(lines.map((line) => line.split(':', 2)));
}

/** Refuses a server that cannot keep a crawl. */
export async function checkFit(redis: Redis, where: string): Promise<void> {
  const { redis_version: version = '', maxmemory_policy: policy = 'noeviction' } = await infoOf(redis);
  if (Number.parseInt(version, 10) < 7) {
    throw new UserError(`Redis at ${where} is version ${version}. Weft needs Redis 7 or later, or Valkey.`);
  }
  if (policy !== 'noeviction') {
    const fix =
      "Set maxmemory-policy noeviction: in a managed service's settings or parameter group, or else in redis.conf or with redis-cli config set.";
    throw new UserError(`Redis at ${where} may evict keys (${policy}), which would lose URLs. ${fix}`);
  }
}

async function serverTrouble(redis: Redis): Promise<string | undefined> {
  const info = await infoOf(redis);
  // What it uses swings a little with its clients' buffers.
  if (Number(info.maxmemory) > 0 && Number(info.used_memory) >= Number(info.maxmemory) * 0.98) {
    const why = 'Waiting URLs are spilled, but the seen set and what else this Redis holds cannot be';
    return `Redis is out of memory (${info.used_memory_human} of ${info.maxmemory_human}). ${why}. If this lasts, raise its maxmemory.`;
  }
  if (info.min_slaves_good_slaves === '0') {
    return 'Redis takes no writes while it has no replica (min-replicas-to-write). Bring one back.';
  }
  return info.aof_last_write_status === 'err' ? 'Redis cannot write to its disk. Make room there.' : undefined;
}

export const isClusterNode = async (redis: Redis): Promise<boolean> => (await infoOf(redis)).cluster_enabled === '1';

async function nodeTrouble(node: Redis, prefixes: readonly string[]): Promise<string | undefined> {
  const where = `${node.options.host}:${node.options.port}`;
  try {
    const [trouble, members] = await Promise.all([serverTrouble(node), node.cluster('NODES')]);
    if (trouble) return trouble.replace(/^Redis/, `Redis at ${where}`);
    const fix = 'If the move was cut off, end it with redis-cli --cluster fix';
    const isMoving = prefixes.some((prefix) => String(members).includes(`[${slotOf(prefix)}->-`));
    return isMoving ? `A partition waits while its slot moves from ${where}. ${fix}.` : undefined;
  } catch {
    return `Redis at ${where} does not answer. Its partitions wait for it, or for a replica to take over.`;
  }
}

/** Why Redis takes no more work just now for the partitions with these prefixes, if it does not. */
export async function redisTrouble(redis: RedisClient, prefixes: readonly string[]): Promise<string | undefined> {
  if (!isCluster(redis)) return serverTrouble(redis);
  return (await Promise.all(primariesOf(redis).map((node) => nodeTrouble(node, prefixes)))).find(Boolean);
}
