import { messageOf, UserError } from '../../base/index.ts';
import { describeRedis, nodesOf, optionsOf } from './address.ts';
import type { RedisClient } from './client.ts';
import { connectCluster } from './cluster.ts';
import { isClusterNode } from './health.ts';
import { connectServer, unreachable } from './server.ts';

/**
 * Connects, or says in one line why not. With `outlastsOutages` it then reconnects after any outage or failover and
 * sends its commands again; without, it fails them.
 */
export async function connectRedis(url: string, { outlastsOutages = false } = {}): Promise<RedisClient> {
  const nodes = nodesOf(url);
  if (nodes) return connectCluster(url, nodes, outlastsOutages);
  const redis = await connectServer(url, optionsOf(url), outlastsOutages);
  const isNode = await isClusterNode(redis).catch((error: unknown) => {
    redis.disconnect();
    throw unreachable(url, { text: messageOf(error) });
  });
  if (!isNode) return redis;
  redis.disconnect();
  const { host, port } = redis.options;
  const scheme = url.startsWith('rediss') ? 'rediss' : 'redis';
  const example = url.startsWith('unix') ? 'HOST:PORT' : `${host}:${port}`;
  throw new UserError(
    `Redis at ${describeRedis(url)} is a node of a Cluster. Start its address with ${scheme}+cluster://, as in ${scheme}+cluster://${example}`,
  );
}
