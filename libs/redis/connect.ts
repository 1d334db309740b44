import { Redis } from 'ioredis';
import { codeOf, messageOf, UserError } from '../errors/index.ts';

const socketOf = (url: string): string | undefined => /^unix:\/\/(.*)/.exec(url)?.[1];

/** The address without its password. */
export const describeRedis = (url: string): string => socketOf(url) ?? `${new URL(url).protocol}//${new URL(url).host}`;

async function infoOf(redis: Redis): Promise<Record<string, string | undefined>> {
  const lines = (await redis.info('server', 'memory', 'persistence').catch(() => redis.info())).split('\r\n');
  return Object.fromEntries(lines.map((line) => line.split(':', 2)));
}

async function checkFit(redis: Redis, where: string): Promise<void> {
  const { redis_version: version = '', maxmemory_policy: policy = 'noeviction' } = await infoOf(redis);
  if (Number.parseInt(version, 10) < 7) {
    throw new UserError(`Redis at ${where} is version ${version}. Weft needs Redis 7 or later, or Valkey.`);
  }
  if (policy !== 'noeviction') {
    const fix = 'Run: redis-cli config set maxmemory-policy noeviction';
    throw new UserError(`Redis at ${where} may evict keys (${policy}), which would lose URLs. ${fix}`);
  }
}

/** Why Redis takes no more work just now, if it does not. */
export async function redisTrouble(redis: Redis): Promise<string | undefined> {
  const info = await infoOf(redis);
  // What it uses swings a little with its clients' buffers.
  if (Number(info.maxmemory) > 0 && Number(info.used_memory) >= Number(info.maxmemory) * 0.98) {
    return `Redis is out of memory (${info.used_memory_human} of ${info.maxmemory_human}). Raise its maxmemory.`;
  }
  return info.aof_last_write_status === 'err' ? 'Redis cannot write to its disk. Make room there.' : undefined;
}

/**
 * Connects, or says in one line why not. A `patient` connection then outlasts any outage and sends its commands
 * again; any other fails them.
 */
export async function connectRedis(url: string, patient: boolean): Promise<Redis> {
  let connected = false;
  let cause: unknown;
  const options = {
    lazyConnect: true,
    protocol: 2,
    connectTimeout: 5000,
    // A link that is cut without a word is only noticed by its silence. BullMQ blocks for 10 s at most.
    socketTimeout: 15_000,
    maxRetriesPerRequest: null,
    retryStrategy: (times: number): number | null => (connected && patient ? Math.min(50 * times, 500) : null),
    reconnectOnError: (error: Error): 2 | false => patient && error.message.startsWith('READONLY') && 2,
  } as const;
  const path = socketOf(url);
  const redis = path ? new Redis({ ...options, path }) : new Redis(url, options);
  redis.on('error', (error: unknown) => {
    cause ??= error;
  });
  try {
    await redis.connect();
    if (cause) throw cause;
    await checkFit(redis, describeRedis(url));
  } catch (error) {
    redis.disconnect();
    if (error instanceof UserError) throw error;
    const why = codeOf(cause) ?? messageOf(cause ?? error).replace(/\.$/, '');
    const fix = /NOAUTH|WRONGPASS/.test(why)
      ? 'Give its password, as in redis://:PASSWORD@HOST'
      : 'Start it, or correct --redis';
    throw new UserError(`Cannot reach Redis at ${describeRedis(url)} (${why}). ${fix}.`);
  }
  connected = true;
  return redis;
}
