/** From a URL to a socket that is ready for HTTP: a route to the host, then TLS over it. */

import { connect as connectTcp, type Socket } from 'node:net';
import type { Resolver } from './dns.ts';
import { codeOf, Fault, type Request, type Response } from './messages.ts';
import { secure } from './tls.ts';

export interface Link {
  readonly socket: Socket;
  readonly address: string;
  /** What the guard must allow for the link to be used again. */
  readonly judged: readonly string[];
  readonly relay?: Relay;
}

/** A proxy that reads each request and passes it on. */
export interface Relay {
  /** A request's head as the proxy is to get it. */
  address(head: Buffer): Buffer;
  /** Set if the reply is the proxy's own, and not the site's. */
  faultIn(reply: Pick<Response, 'status' | 'headers'>): Fault | undefined;
}

export interface Destination {
  readonly host: string;
  readonly port: number;
  readonly allows: Request['allows'];
}

/** Opens a byte stream to a destination that the guard allows, or throws a Fault. */
export type Route = (destination: Destination, signal: AbortSignal) => Promise<Link>;

const headStartMs = 250;
const maxAddresses = 8;

export async function connect(route: Route, url: URL, request: Request, signal: AbortSignal): Promise<Link> {
  const isHttps = url.protocol === 'https:';
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const port = Number(url.port || (isHttps ? 443 : 80));
  const link = await route({ host, port, allows: request.allows }, signal);
  return isHttps ? { ...link, socket: await secure(link.socket, host, request.insecure, signal) } : link;
}

export const refusal = (address?: string): Fault => new Fault('private-address', `${address} is not a public address`);

/** At least one, or a Fault. */
export async function allowedAddresses(resolver: Resolver, { host, allows }: Destination): Promise<string[]> {
  const addresses = await resolver.resolve(host);
  const allowed = addresses.filter((address) => allows(address));
  if (allowed.length === 0) throw refusal(addresses[0]);
  return allowed;
}

export function directRoute(resolver: Resolver): Route {
  return async (destination, signal) => {
    const allowed = await allowedAddresses(resolver, destination);
    signal.throwIfAborted();
    return race(allowed.slice(0, maxAddresses), destination.port, signal);
  };
}

/**
 * Each address gets a head start on the next, and the first to answer wins (RFC 8305).
 * Node's autoSelectFamily drops an attempt when it starts the next, which fails far-away hosts.
 */
function race(addresses: readonly string[], port: number, signal: AbortSignal): Promise<Link> {
  return new Promise((resolve, reject) => {
    const waiting = [...addresses];
    const trying = new Set<Socket>();
    let firstFault: Fault | undefined;
    let timer: NodeJS.Timeout | undefined;

    function stop(): void {
      clearTimeout(timer);
      signal.removeEventListener('abort', giveUp);
      for (const socket of trying) socket.destroy();
      trying.clear();
    }

    function giveUp(): void {
      stop();
      reject(signal.reason ?? firstFault);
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
        firstFault ??= new Fault('connection-failed', `cannot connect to ${address} port ${port} (${codeOf(error)})`);
        tryNext();
      });
      socket.once('connect', () => {
        trying.delete(socket);
        stop();
        resolve({ socket, address, judged: [address] });
      });
      if (waiting.length > 0) timer = setTimeout(tryNext, headStartMs);
    }

    signal.addEventListener('abort', giveUp);
    tryNext();
  });
}
