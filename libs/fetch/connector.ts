/** From a URL to a socket that is ready for HTTP: a route to the host, then TLS over it. */

import { connect as connectTcp, type Socket } from 'node:net';
import type { Resolver } from './dns.ts';
import { codeOf, Fault, type Request } from './messages.ts';
import { secure } from './tls.ts';

export interface Link {
  readonly socket: Socket;
  readonly address: string;
}

interface Destination {
  readonly host: string;
  readonly port: number;
  readonly allows: Request['allows'];
}

/** Opens a byte stream to a destination that the guard allows, or throws a Fault. A proxy would be another route. */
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

export function directRoute(resolver: Resolver): Route {
  return async ({ host, port, allows }, signal) => {
    const addresses = await resolver.resolve(host);
    const allowed = addresses.filter((address) => allows(address));
    if (allowed.length === 0) throw new Fault('private-address', `${addresses[0]} is not a public address`);
    signal.throwIfAborted();
    return race(allowed.slice(0, maxAddresses), port, signal);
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
        resolve({ socket, address });
      });
      if (waiting.length > 0) timer = setTimeout(tryNext, headStartMs);
    }

    signal.addEventListener('abort', giveUp);
    tryNext();
  });
}
