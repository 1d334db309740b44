import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { type ConnectionOptions, checkServerIdentity } from 'node:tls';
import type { RedisOptions } from 'ioredis';
import { codeOf, UsageError } from '../../base/index.ts';

export type ServerOptions = Omit<RedisOptions, 'replyMapping'>;

const SENTINEL_FORM = 'redis+sentinel://HOST:26379,HOST:26379/NAME';
const TLS_FILES = ['ca', 'cert', 'key'] as const;
const PARAMETERS = ['db', 'family', 'sentinelUsername', 'sentinelPassword', ...TLS_FILES];

// URL cannot read a list of hosts.
const PARTS =
  /^(?<scheme>[^:]+):\/\/(?:(?<user>[^:/?]*)(?::(?<password>[^/?]*))?@)?(?<hosts>[^/?@]*)(?<path>[^?@]*)(?:\?(?<query>[^@]*))?$/;

const socketOf = (url: string): string | undefined => /^unix:\/\/(.*)/.exec(url)?.[1];

/** The address is not repeated, as it may hold a password. */
const wrong = (fix: string): UsageError => new UsageError(`The Redis address cannot be read. ${fix}.`);

/** The address without its passwords. */
export function describeRedis(url: string): string {
  const { scheme, hosts } = PARTS.exec(url)?.groups ?? {};
  return socketOf(url) ?? `${scheme}://${hosts}`;
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw wrong('Write a % in a password as %25');
  }
}

function endpointOf(written: string, port: number): { host: string; port: number } {
  const url = URL.parse(`redis://${written}`);
  if (!url) throw wrong('Write each host as HOST:PORT, and a / ? or @ in a password as %2F %3F or %40');
  return { host: url.hostname.replace(/^\[|\]$/g, '') || 'localhost', port: Number(url.port || port) };
}

function tlsOf(query: URLSearchParams): ConnectionOptions {
  const read = (name: string, path: string): Buffer => {
    try {
      return readFileSync(path);
    } catch (error) {
      throw new UsageError(`Cannot read ${path} (${codeOf(error)}). Check ${name}= in the Redis address.`);
    }
  };
  return Object.fromEntries(TLS_FILES.flatMap((name) => query.getAll(name).map((path) => [name, read(name, path)])));
}

/** The client's options for an address: a socket, a server, the primary that Sentinels name, or any node of a Cluster. */
export function optionsOf(url: string): ServerOptions {
  const socket = socketOf(url);
  if (socket) return { path: socket };
  const { scheme, user = '', password = '', hosts = '', path = '', query: rest = '' } = PARTS.exec(url)?.groups ?? {};
  if (!scheme) throw wrong('Write a / ? or @ in a password as %2F %3F or %40');
  // A plus is no space here: passwords have them.
  const query = new URLSearchParams(rest.replaceAll('+', '%2B'));
  if ([...query.keys()].some((name) => !PARAMETERS.includes(name))) {
    throw wrong(`After the ? it takes only ${PARAMETERS.join(', ')}`);
  }
  const [isSecure, hasSentinels] = [scheme.startsWith('rediss'), scheme.endsWith('+sentinel')];
  if (!isSecure && TLS_FILES.some((name) => query.has(name)))
    throw wrong('Certificates need TLS: start it with rediss');
  const segments = path.split('/').filter(Boolean).map(decode);
  const name = hasSentinels ? segments.shift() : undefined;
  const db = segments.join('/') || query.get('db') || '0';
  if (!/^\d+$/.test(db)) throw wrong('Its database must be a number');
  const tls = isSecure ? tlsOf(query) : undefined;
  const common = {
    db: Number(db),
    family: Number(query.get('family')),
    ...(user && { username: decode(user) }),
    ...(password && { password: decode(password) }),
  };
  if (scheme.endsWith('+cluster')) return { ...common, ...(tls && { tls }) };
  if (!hasSentinels) {
    const { host, port } = endpointOf(hosts, 6379);
    // Hosted services tell their customers apart by the server name.
    return { ...common, host, port, ...(tls && { tls: isIP(host) ? tls : { ...tls, servername: host } }) };
  }
  if (!name) throw wrong(`Name the primary as the Sentinels do: ${SENTINEL_FORM}`);
  return {
    ...common,
    name,
    sentinels: hosts.split(',').map((host) => endpointOf(host, 26379)),
    sentinelUsername: query.get('sentinelUsername') ?? undefined,
    sentinelPassword: query.get('sentinelPassword') ?? undefined,
    ...(tls && { tls, sentinelTLS: tls, enableTLSForSentinelMode: true }),
  };
}

/** The nodes that a Cluster's address lists, or undefined for any other address. */
export function nodesOf(url: string): ServerOptions[] | undefined {
  const { scheme = '', hosts = '' } = PARTS.exec(url)?.groups ?? {};
  if (!scheme.endsWith('+cluster')) return undefined;
  const { tls, ...shared } = optionsOf(url);
  if (shared.db !== 0) throw wrong('A Cluster has only the database 0');
  const endpoints = hosts.split(',').map((host) => endpointOf(host, 6379));
  // Nodes often name each other by address, under the certificate of the name that leads to them all.
  const checkIdentity: typeof checkServerIdentity = (node, certificate) =>
    endpoints.some(({ host }) => !checkServerIdentity(host, certificate))
      ? undefined
      : checkServerIdentity(node, certificate);
  const secure = typeof tls === 'object' && { tls: { ...tls, checkServerIdentity: checkIdentity } };
  return endpoints.map((endpoint) => ({ ...shared, ...endpoint, ...secure }));
}
