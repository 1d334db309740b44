import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { codeOf, messageOf, UserError } from '../../libs/errors/index.ts';
import { confine, isLoopback, ownHostsOnly } from './door.ts';
import type { Setup } from './setup.ts';

export interface Console {
  /** Where a browser on this machine finds it. It holds the token only if the console made that up. */
  readonly url: string;
  close(now: AbortSignal): Promise<void>;
}

async function listen(server: Server, host: string, [port = 0, ...others]: readonly number[]): Promise<number> {
  try {
    await once(server.listen(port, host), 'listening');
    return (server.address() as AddressInfo).port;
  } catch (error) {
    const isTaken = codeOf(error) === 'EADDRINUSE';
    if (isTaken && others.length > 0) return listen(server, host, others);
    const cause = isTaken ? 'another program has that port' : (codeOf(error) ?? messageOf(error));
    throw new UserError(`The console cannot listen on ${host}:${port} (${cause}). Give another --port or --host.`);
  }
}

function urlOf(host: string, port: number): string {
  const reachable = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
  return `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${port}/`;
}

export async function openConsole(setup: Setup): Promise<Console> {
  const madeUp = setup.token === undefined && !isLoopback(setup.host) ? randomBytes(24).toString('hex') : undefined;
  const app = new Hono().use(confine, ownHostsOnly(setup.host, setup.allowHost));
  app.get('/healthz', (context) => context.json({ ok: true }));
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  const port = await listen(server, setup.host, setup.ports);
  return {
    url: urlOf(setup.host, port) + (madeUp ? `#token=${madeUp}` : ''),
    async close() {
      server.close().closeAllConnections();
    },
  };
}
