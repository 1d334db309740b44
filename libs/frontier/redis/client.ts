// What differs between one server and a Cluster, for those who use a connection.
import slotOf from 'cluster-key-slot';
import type { Cluster, Redis } from 'ioredis';
import { messageOf } from '../../base/index.ts';

/** A connection to wherever a crawl's keys are. */
export type RedisClient = Redis | Cluster;

export const isCluster = (redis: RedisClient): redis is Cluster => redis.isCluster;

/** Another connection to the same place. */
export const duplicateOf = (redis: RedisClient): RedisClient =>
  isCluster(redis) ? redis.duplicate() : redis.duplicate();

/** The servers that take writes. */
export const primariesOf = (redis: RedisClient): Redis[] => (isCluster(redis) ? redis.nodes('master') : [redis]);

/** The address at which a key was last found. It is empty on a single server. */
export const serverOf = (redis: RedisClient, key: string): string =>
  (isCluster(redis) && redis.slots[slotOf(key)]?.[0]) || '';

/** Whether an error says only that Redis, or a part of it, is away. The client gives these no code. */
export const isOutage = (redis: RedisClient | undefined, error: unknown): boolean =>
  (redis !== undefined && redis.status !== 'ready') ||
  /Connection is closed|Too many Cluster redirections|Failed to refresh slots|^(CLUSTERDOWN|TRYAGAIN|UNBLOCKED)/.test(
    messageOf(error),
  );

/** The clock of the server that has this key. */
export async function microsecondsAt(redis: RedisClient, key: string): Promise<number> {
  const [seconds, micros] = (await redis.eval("return redis.call('TIME')", 1, key)) as string[];
  return Number(seconds) * 1e6 + Number(micros);
}

interface ServerWatcher {
  /** A server that was in use has gone, and may come back without its last writes. */
  onLost(): void;
  /** All are in reach again. */
  onBack(): void;
}

function watchCluster(cluster: Cluster, { onLost, onBack }: ServerWatcher): () => void {
  const inUse = new WeakSet<Redis>(cluster.nodes().filter(({ status }) => status === 'ready'));
  let isAway = false;
  const watch = (node: Redis): void => void node.once('ready', () => inUse.add(node));
  const noteLoss = (node: Redis): void => {
    if (!inUse.has(node) || node.options.readOnly || cluster.status === 'disconnecting' || cluster.status === 'end')
      return;
    isAway = true;
    onLost();
  };
  const noteReturn = async (): Promise<void> => {
    if (!isAway) return;
    const answers = await Promise.all(cluster.nodes('master').map((node) => node.cluster('INFO').catch(() => '')));
    if (!isAway || !answers.every((info) => info.includes('cluster_state:ok'))) return;
    isAway = false;
    onBack();
  };
  cluster.nodes().forEach(watch);
  cluster.on('+node', watch).on('-node', noteLoss).on('refresh', noteReturn);
  return () => cluster.off('+node', watch).off('-node', noteLoss).off('refresh', noteReturn);
}

/** For a connection that outlasts outages. Returns how to end the watch. */
export function watchServers(redis: RedisClient, watcher: ServerWatcher): () => void {
  if (isCluster(redis)) return watchCluster(redis, watcher);
  redis.on('reconnecting', watcher.onLost).on('ready', watcher.onBack);
  return () => redis.off('reconnecting', watcher.onLost).off('ready', watcher.onBack);
}
