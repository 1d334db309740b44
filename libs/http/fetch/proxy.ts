/** How to reach a proxy, and how to tell its failures from the site's. */

import type { Socket } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import { DEFAULT_PROXY_PORTS } from '../proxy/parse.ts';
import { type Destination, directRoute, type OpenSocket, withoutBrackets } from './connector.ts';
import type { DnsResolver } from './dns.ts';
import { describeError, FetchError } from './messages.ts';
import { startTls } from './tls.ts';

export interface ProxyServer {
  readonly protocol: string;
  readonly host: string;
  readonly port: number;
  readonly user: string;
  readonly password: string;
  /** Without the credentials, for messages. */
  readonly name: string;
}

/** Asks the proxy at the end of `socket` to join it to a host. */
export type Tunnel = (socket: Socket, proxy: ProxyServer, host: string, port: number) => Promise<void>;

const PROBE_MS = 3000;
const SOCKS_GREETING = Buffer.from([5, 2, 0, 2]);

export function proxyServerOf(href: string): ProxyServer {
  const url = URL.parse(href);
  const defaultPort = url && DEFAULT_PROXY_PORTS.get(url.protocol);
  if (!url || !defaultPort) throw new FetchError('connection-failed', 'the proxy is no proxy URL', true);
  const { protocol, hostname } = url;
  const port = Number(url.port || defaultPort);
  return {
    protocol,
    host: withoutBrackets(hostname),
    port,
    user: percentDecode(url.username),
    password: percentDecode(url.password),
    name: `${protocol}//${hostname}:${port}`,
  };
}

export const isSocks = ({ protocol }: ProxyServer): boolean => protocol.startsWith('socks');

export const proxyError = ({ name }: ProxyServer, what: string): FetchError =>
  new FetchError('connection-failed', `the proxy ${name} ${what}`, true);

export const credentialsError = (proxy: ProxyServer): FetchError =>
  proxyError(
    proxy,
    proxy.user || proxy.password ? 'refuses the user name or password' : 'wants a user name and password',
  );

/** The user chose the proxy, so the guard has no say. Its certificate is always checked, as it gets the password. */
export async function connectToProxy(
  resolver: DnsResolver,
  proxy: ProxyServer,
  signal: AbortSignal,
): Promise<OpenSocket> {
  const destination: Destination = { host: proxy.host, port: proxy.port, allows: () => true };
  try {
    const opened = await directRoute(resolver)(destination, signal);
    return proxy.protocol === 'https:'
      ? { ...opened, socket: await startTls(opened.socket, { host: proxy.host, insecure: false }, signal) }
      : opened;
  } catch (error) {
    throw proxyError(proxy, `cannot be reached: ${describeError(error)}`);
  }
}

/** Sends `message` and gives the first bytes of the reply. Rejects if the socket closes first. */
function firstReply(socket: Socket, message: string | Buffer): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    socket.once('data', resolve);
    socket.once('close', () => reject(new Error('it closed the connection')));
    socket.write(message);
  });
}

/** Closes the socket if `talk` fails or is aborted. */
export async function closeOnFailure<T>(socket: Socket, signal: AbortSignal, talk: () => Promise<T>): Promise<T> {
  const close = (): void => void socket.destroy();
  signal.addEventListener('abort', close);
  try {
    signal.throwIfAborted();
    return await talk();
  } catch (error) {
    close();
    throw error;
  } finally {
    signal.removeEventListener('abort', close);
  }
}

/** Silence, a close or garbage may be the site's or the proxy's. A question that involves no site tells which. */
export async function proxyResponds(
  resolver: DnsResolver,
  proxy: ProxyServer,
  stop: AbortController,
): Promise<boolean> {
  const { signal } = stop;
  const timer = setTimeout(() => stop.abort(), PROBE_MS);
  const probe = isSocks(proxy) ? SOCKS_GREETING : `OPTIONS * HTTP/1.1\r\nHost: ${proxy.name.split('//')[1]}\r\n\r\n`;
  const opening = isSocks(proxy) ? '\x05' : 'HTTP';
  async function ask(): Promise<boolean> {
    const { socket } = await connectToProxy(resolver, proxy, signal);
    const piece = await closeOnFailure(socket, signal, () => firstReply(socket, probe));
    socket.destroy();
    return opening.startsWith(piece.toString('latin1', 0, opening.length));
  }
  const stopped = new Promise<boolean>((resolve) => signal.addEventListener('abort', () => resolve(false)));
  return Promise.race([ask().catch(() => false), stopped]).finally(() => clearTimeout(timer));
}
