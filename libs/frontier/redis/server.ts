// The connection to one server, and why it fails.
import { Redis } from 'ioredis';
import { codeOf, messageOf, UserError } from '../../base/index.ts';
import { describeRedis, type ServerOptions } from './address.ts';
import { checkFit } from './health.ts';

/** No connection to Redis could be made or kept. */
export class RedisUnreachable extends UserError {}

/** Why no connection came about, in the words of Redis, a Sentinel or the system. */
interface Cause {
  readonly text: string;
  readonly isFromSentinel?: boolean;
}

type Fixes = readonly (readonly [cause: RegExp, fix: string])[];

const SENTINEL_FIXES: Fixes = [
  [/NOAUTH|WRONGPASS/, "Give the Sentinels' password, as in /NAME?sentinelPassword=PASSWORD"],
  [/invalid reply|No such master/, 'Name the primary as the Sentinels do'],
];

const FIXES: Fixes = [
  [/NOAUTH|WRONGPASS/, 'Give its password, as in redis://:PASSWORD@HOST'],
  [/NOPERM/, 'Allow its user the keys and channels weft:*, and all commands but those of @admin'],
  [/ALTNAME|altnames/, 'Use a host name that its certificate has'],
  [/SELF_SIGNED|UNABLE_TO_|self.signed|unable to verify/, 'Name its authority, as in rediss://HOST?ca=FILE'],
];

function fixFor(url: string, { text, isFromSentinel }: Cause): string {
  const known = [...(isFromSentinel ? SENTINEL_FIXES : []), ...FIXES].find(([cause]) => cause.test(text));
  if (known) return known[1];
  const hasHungUp = !isFromSentinel && /ECONNRESET|EPIPE|ERR_SSL|^Connection is closed/.test(text);
  if (!hasHungUp) return 'Start it, or correct --redis';
  // A server that wants TLS, or a client certificate, just hangs up.
  return url.startsWith('rediss')
    ? 'If it has no TLS, write redis://; if it wants a client certificate, add ?cert=FILE&key=FILE'
    : 'If it has TLS, write rediss://';
}

function describeCause({ text, isFromSentinel }: Cause): string {
  if (!isFromSentinel) return text;
  return `Sentinel: ${text.includes('invalid reply') ? 'it knows no primary of that name' : text.split(' because ')[1]}`;
}

export function unreachable(url: string, cause: Cause): RedisUnreachable {
  const why = describeCause(cause).replace(/\.$/, '');
  return new RedisUnreachable(`Cannot reach Redis at ${describeRedis(url)} (${why}). ${fixFor(url, cause)}.`);
}

/** Refusals of a server that is no longer the primary, or may not be for long. The command did not run. */
const DEPOSED = /^(READONLY|MASTERDOWN|NOREPLICAS)/;

export const SERVER_OPTIONS = {
  protocol: 2,
  connectTimeout: 5000,
  // A link that is cut without a word is only noticed by its silence. BullMQ blocks for 10 s at most.
  socketTimeout: 15_000,
  maxRetriesPerRequest: null,
  // A Redis that is loading overrates the time that it needs, and a worker that waited it out would be taken for dead.
  maxLoadingRetryTime: 250,
} as const;

export async function connectServer(url: string, options: ServerOptions, outlastsOutages: boolean): Promise<Redis> {
  let hasConnected = false;
  let firstError: string | undefined;
  let refusedAt = -Infinity;
  const retry = (times: number): number | null => {
    if (!hasConnected || !outlastsOutages) return null;
    // A server that accepts connections and refuses writes would be asked without a pause.
    return performance.now() - refusedAt < 1000 ? 1000 : Math.min(50 * times, 500);
  };
  const redis = new Redis({
    ...options,
    ...SERVER_OPTIONS,
    lazyConnect: true,
    retryStrategy: retry,
    reconnectOnError(error: Error): 2 | false {
      if (!outlastsOutages || !DEPOSED.test(error.message)) return false;
      refusedAt = performance.now();
      return 2;
    },
    sentinelRetryStrategy: retry,
    sentinelReconnectStrategy: () => 1000,
    sentinelCommandTimeout: 2000,
    // The Sentinels' word on a new primary comes long before the old one's silence would tell.
    failoverDetector: outlastsOutages,
  });
  redis.on('error', (error: unknown) => {
    if (!messageOf(error).startsWith('All sentinels')) firstError ??= codeOf(error) ?? messageOf(error);
  });
  let fromSentinel: string | undefined;
  redis.on('sentinelError', ({ message }: Error) => {
    // One that answered has more to say than one that is down.
    if (!fromSentinel || !/Connection is closed/.test(message)) fromSentinel = message;
  });
  try {
    await redis.connect();
    if (firstError) throw firstError;
    await checkFit(redis, describeRedis(url));
  } catch (error) {
    redis.disconnect();
    if (error instanceof UserError) throw error;
    if (fromSentinel && !firstError) throw unreachable(url, { text: fromSentinel, isFromSentinel: true });
    throw unreachable(url, { text: firstError ?? messageOf(error) });
  }
  hasConnected = true;
  return redis;
}
