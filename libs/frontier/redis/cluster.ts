// The connection to a Redis Cluster.
import { Cluster } from 'ioredis';
import { messageOf, UserError } from '../../base/index.ts';
import { describeRedis, type ServerOptions } from './address.ts';
import { isOutage } from './client.ts';
import { checkFit, isClusterNode } from './health.ts';
import { connectServer, RedisUnreachable, SERVER_OPTIONS, unreachable } from './server.ts';

/** A Cluster is asked again after this long while a primary is away or a slot moves. */
const CLUSTER_RETRY_MS = 200;
/** So many tries outlast a failover at Redis's default node timeout. */
const TRIES_OF_A_COMMAND = 150;

/** The client fails a command whose connection closes while it has no node at all. This one sends it again then too. */
class PatientCluster extends Cluster {
  override handleError(error: Error, tries: object, handlers: { connectionClosed(): void }): void {
    const isReconnecting = ['close', 'reconnecting', 'connecting', 'connect'].includes(this.status);
    if (isReconnecting && isOutage(undefined, error)) setTimeout(handlers.connectionClosed, CLUSTER_RETRY_MS);
    else super.handleError(error, tries, handlers);
  }
}

/** The first of the listed nodes that answers tells what is wrong with the address, as a single server would. */
async function checkListedNodes(url: string, nodes: readonly ServerOptions[]): Promise<void> {
  const node = await Promise.any(
    nodes.map(async (options) => {
      const redis = await connectServer(url, options, false);
      return { isInCluster: await isClusterNode(redis).finally(() => redis.disconnect()) };
    }),
  ).catch(({ errors }: AggregateError) => {
    throw errors.find((error) => !(error instanceof RedisUnreachable)) ?? errors[0];
  });
  if (node.isInCluster) return;
  throw new UserError(`Redis at ${describeRedis(url)} is not a Cluster. Leave +cluster out of its address.`);
}

export async function connectCluster(
  url: string,
  nodes: readonly ServerOptions[],
  outlastsOutages: boolean,
): Promise<Cluster> {
  await checkListedNodes(url, nodes);
  const { host, port, db, ...shared } = nodes[0] ?? {};
  let hasConnected = false;
  const Client = outlastsOutages ? PatientCluster : Cluster;
  const cluster = new Client(
    nodes.map((node) => ({ host: node.host, port: node.port })),
    {
      redisOptions: { ...shared, ...SERVER_OPTIONS },
      lazyConnect: true,
      // A Cluster that is down is waited for command by command.
      enableReadyCheck: false,
      // A certificate names a host, not its address.
      dnsLookup: (name, callback) => callback(null, name),
      clusterRetryStrategy: () => (hasConnected && outlastsOutages ? CLUSTER_RETRY_MS : null),
      maxRedirections: outlastsOutages ? Number.MAX_SAFE_INTEGER : TRIES_OF_A_COMMAND,
      retryDelayOnFailover: CLUSTER_RETRY_MS,
      retryDelayOnClusterDown: CLUSTER_RETRY_MS,
      retryDelayOnTryAgain: CLUSTER_RETRY_MS,
      slotsRefreshTimeout: SERVER_OPTIONS.connectTimeout,
    },
  ).on('error', () => {});
  try {
    await cluster.connect().catch((error: unknown) => {
      throw unreachable(url, { text: messageOf(error) });
    });
    await checkPrimaries(url, cluster);
  } catch (error) {
    cluster.disconnect();
    throw error;
  }
  hasConnected = true;
  return cluster;
}

/** One that does not answer may be failing over. If none does, the nodes name addresses that are not for this machine. */
async function checkPrimaries(url: string, cluster: Cluster): Promise<void> {
  const primaries = cluster.nodes('master');
  const names = primaries.map(({ options: { host, port } }) => `${host}:${port}`);
  const checks = await Promise.allSettled(primaries.map((node, at) => checkFit(node, names[at] ?? '')));
  for (const check of checks) if (check.status === 'rejected' && check.reason instanceof UserError) throw check.reason;
  if (checks.some(({ status }) => status === 'fulfilled')) return;
  const cause = names.length > 0 ? `its primaries at ${names.join(', ')} do not answer` : 'it has no slots yet';
  const fix = names.length > 0 ? 'Check cluster-announce-ip' : 'Make it with redis-cli --cluster create';
  throw new RedisUnreachable(`Cannot use the Redis Cluster at ${describeRedis(url)}: ${cause}. ${fix}.`);
}
