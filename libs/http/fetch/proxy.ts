/** A proxy as a party of its own: how to reach it, and when a failure is its doing. */

import type { Socket } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import { type Destination, directRoute, type Link } from './connector.ts';
import type { Resolver } from './dns.ts';
import { codeOf, Fault } from './messages.ts';
import { secure } from './tls.ts';

export interface ProxyServer {
  readonly protocol: string;
  readonly host: string;
  readonly port: number;
  readonly user: string;
  readonly password: string;
  /** Without the credentials, for messages. */
  readonly name: string;
}

const probeMs = 3000;
const socksGreeting = Buffer.from([5, 2, 0, 2]);

export function proxyServerOf(href: string): ProxyServer {
  const url = URL.parse(href);
  if (!url || !/^(?:https?|socks5h?):$/.test(url.protocol))
    throw new Fault('connection-failed', 'the proxy is no proxy URL', true);
  const { protocol, hostname } = url;
  const port = Number(url.port || (protocol === 'http:' ? 80 : protocol === 'https:' ? 443 : 1080));
  const [user, password] = [percentDecode(url.username), percentDecode(url.password)];
  return {
    protocol,
    host: hostname.replace(/^\[|\]$/g, ''),
    port,
    user,
    password,
    name: `${protocol}//${hostname}:${port}`,
  };
}

export const isSocks = ({ protocol }: ProxyServer): boolean => protocol.startsWith('socks');

export const proxyFault = ({ name }: ProxyServer, what: string): Fault =>
  new Fault('connection-failed', `the proxy ${name} ${what}`, true);

export const refusedCredentials = (proxy: ProxyServer): Fault =>
  proxyFault(
    proxy,
    proxy.user || proxy.password ? 'refuses the user name or password' : 'wants a user name and password',
  );

/** The user chose the proxy, so the guard has no say. Its certificate is always checked, as it gets the password. */
export async function dial(resolver: Resolver, proxy: ProxyServer, signal: AbortSignal): Promise<Link> {
  const destination: Destination = { host: proxy.host, port: proxy.port, allows: () => true };
  try {
    const link = await directRoute(resolver)(destination, signal);
    return proxy.protocol === 'https:'
      ? { ...link, socket: await secure(link.socket, proxy.host, false, signal) }
      : link;
  } catch (error) {
    throw proxyFault(proxy, `cannot be reached: ${codeOf(error)}`);
  }
}

/** Sends `question` and reads until `read` gives a result. Rejects if `read` throws or the socket closes first. */
export function converse<T>(
  socket: Socket,
  question: string | Buffer,
  read: (piece: Buffer) => T | undefined,
): Promise<T> {
  return new Promise((resolve, reject) => {
    const onClose = (): void => reject(new Error('it closed the connection'));
    function onData(piece: Buffer): void {
      try {
        const result = read(piece);
        if (result === undefined) return;
        socket.off('data', onData).off('close', onClose);
        resolve(result);
      } catch (error) {
        reject(error);
      }
    }
    socket.on('data', onData).on('close', onClose).write(question);
  });
}

/** Closes the socket if `talk` fails or is aborted. */
export async function during<T>(socket: Socket, signal: AbortSignal, talk: () => Promise<T>): Promise<T> {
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
export async function isAlive(resolver: Resolver, proxy: ProxyServer, stop: AbortController): Promise<boolean> {
  const { signal } = stop;
  const timer = setTimeout(() => stop.abort(), probeMs);
  const [question, opening] = isSocks(proxy)
    ? [socksGreeting, '\x05']
    : [`OPTIONS * HTTP/1.1\r\nHost: ${proxy.name.split('//')[1]}\r\n\r\n`, 'HTTP'];
  async function ask(): Promise<boolean> {
    const { socket } = await dial(resolver, proxy, signal);
    const piece = await during(socket, signal, () => converse(socket, question, (first) => first));
    socket.destroy();
    return opening.startsWith(piece.toString('latin1', 0, opening.length));
  }
  const stopped = new Promise<boolean>((resolve) => signal.addEventListener('abort', () => resolve(false)));
  return Promise.race([ask().catch(() => false), stopped]).finally(() => clearTimeout(timer));
}
