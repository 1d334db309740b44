/** From a URL to a socket that is ready for HTTP: a route to the host, then TLS over it. */

import { connect as connectTcp, type Socket } from 'node:net';
import type { DnsResolver } from './dns.ts';
import { describeError, FetchError, type Request, type Response } from './messages.ts';
import { startTls, type TlsOptions } from './tls.ts';

export interface OpenSocket {
  readonly socket: Socket;
  readonly address: string;
  /** What the guard must allow for the socket to be used again. */
  readonly guardedAddresses: readonly string[];
  readonly forwardProxy?: ForwardProxy;
  /** What the TLS handshake agreed on: false if the server named no protocol, and absent without TLS. */
  readonly alpnProtocol?: string | false;
}

/** A proxy that reads each request and passes it on. */
export interface ForwardProxy {
  /** A request's head as the proxy is to get it. */
  rewriteRequest(head: Buffer): Buffer;
  /** Set if the reply is the proxy's own, and not the site's. */
  errorIn(reply: Pick<Response, 'status' | 'headers'>): FetchError | undefined;
}

export interface Destination {
  readonly host: string;
  readonly port: number;
  readonly allows: Request['allows'];
}

/** Opens a byte stream to a destination that the guard allows, or throws a FetchError. */
export type Route = (destination: Destination, signal: AbortSignal) => Promise<OpenSocket>;

const HEAD_START_MS = 250;
const MAX_ADDRESSES = 8;

export interface ConnectOptions extends Pick<Request, 'allows'>, Omit<TlsOptions, 'host'> {
  readonly signal: AbortSignal;
}

export async function connect(route: Route, url: URL, options: ConnectOptions): Promise<OpenSocket> {
  const { allows, signal, ...tlsOptions } = options;
  const isHttps = url.protocol === 'https:';
  const host = withoutBrackets(url.hostname);
  const port = Number(url.port || (isHttps ? 443 : 80));
  const opened = await route({ host, port, allows }, signal);
  if (!isHttps) return opened;
  const socket = await startTls(opened.socket, { ...tlsOptions, host }, signal);
  return { ...opened, socket, alpnProtocol: socket.alpnProtocol ?? false };
}

/** A URL's host name as sockets take it: an IPv6 address loses its brackets. */
export const withoutBrackets = (hostname: string): string => hostname.replace(/^\[|\]$/g, '');

export const privateAddressError = (address?: string): FetchError =>
  new FetchError('private-address', `${address} is not a public address`);

/** The host's addresses that the guard allows. Throws a FetchError if there is none. */
export async function allowedAddresses(resolver: DnsResolver, { host, allows }: Destination): Promise<string[]> {
  const addresses = await resolver.resolve(host);
  const allowed = addresses.filter((address) => allows(address));
  if (allowed.length === 0) throw privateAddressError(addresses[0]);
  return allowed;
}

export function directRoute(resolver: DnsResolver): Route {
  return async (destination, signal) => {
    const allowed = await allowedAddresses(resolver, destination);
    signal.throwIfAborted();
    return connectToFirst(allowed.slice(0, MAX_ADDRESSES), destination.port, signal);
  };
}

/**
 * Each address gets a head start on the next, and the first to answer wins (RFC 8305).
 * Node's autoSelectFamily drops an attempt when it starts the next, which fails far-away hosts.
 */
function connectToFirst(addresses: readonly string[], port: number, signal: AbortSignal): Promise<OpenSocket> {
  return new Promise((resolve, reject) => {
    const waiting = [...addresses];
    const trying = new Set<Socket>();
    let firstError: FetchError | undefined;
    let timer: NodeJS.Timeout | undefined;

    function stop(): void {
      clearTimeout(timer);
      signal.removeEventListener('abort', giveUp);
      for (const socket of trying) socket.destroy();
      trying.clear();
    }

    function giveUp(): void {
      stop();
      reject(signal.reason ?? firstError);
    }

    function tryNext(): void {
      clearTimeout(timer);
      const address = waiting.shift();
      if (address === undefined) {
        if (trying.size === 0) giveUp();
        return;
      }
      const socket = connectTcp({ host: address, port, noDelay: true });
      trying.add(socket);
      socket.on('error', (error) => {
        if (!trying.delete(socket)) return;
        firstError ??= new FetchError(
          'connection-failed',
          `cannot connect to ${address} port ${port} (${describeError(error)})`,
        );
        tryNext();
      });
      socket.once('connect', () => {
        trying.delete(socket);
        stop();
        resolve({ socket, address, guardedAddresses: [address] });
      });
      if (waiting.length > 0) timer = setTimeout(tryNext, HEAD_START_MS);
    }

    signal.addEventListener('abort', giveUp);
    tryNext();
  });
}
