/** HTTP proxies: a CONNECT tunnel for https, and requests in absolute form for http. */

import type { Socket } from 'node:net';
import type { Relay } from './connector.ts';
import { type Head, HeadReader } from './tidy-head.ts';
import { codeOf, Fault } from './messages.ts';
import { converse, type ProxyServer, proxyFault, refusedCredentials } from './proxy.ts';

type Reply = Pick<Head, 'status' | 'headers'>;

/** What working proxies answer to CONNECT when they cannot, or may not, reach that one site. */
const aboutTheSite = new Set([403, 404, 500, 502, 503, 504]);

const authorization = ({ user, password }: ProxyServer): string =>
  user || password ? `Proxy-Authorization: Basic ${Buffer.from(`${user}:${password}`).toString('base64')}\r\n` : '';

/** The cause that a proxy gives for a reply of its own making, in RFC 9209's header or in Squid's. */
function causeOf({ headers }: Reply): string | undefined {
  const standard = /;\s*error=(\w+)/.exec(headers.get('proxy-status')?.join() ?? '')?.[1];
  return (standard ?? /^ERR_\w+/.exec(headers.get('x-squid-error')?.[0] ?? '')?.[0])?.slice(0, 60);
}

function siteFault(proxy: ProxyServer, reply: Reply): Fault {
  const cause = causeOf(reply) ?? '';
  const detail = `the proxy ${proxy.name} cannot reach the site (HTTP ${reply.status}${cause && `, ${cause}`})`;
  if (/dns/i.test(cause)) return new Fault(cause === 'dns_timeout' ? 'dns-error' : 'no-such-host', detail);
  if (reply.status === 504) return new Fault('timeout', detail);
  if (/terminated|incomplete|ZERO_SIZE|READ_ERROR/.test(cause)) return new Fault('connection-lost', detail);
  return new Fault(/protocol|INVALID_RESP/.test(cause) ? 'bad-response' : 'connection-failed', detail);
}

export async function httpTunnel(socket: Socket, proxy: ProxyServer, host: string, port: number): Promise<void> {
  const authority = `${host.includes(':') ? `[${host}]` : host}:${port}`;
  const reader = new HeadReader();
  const question = `CONNECT ${authority} HTTP/1.1\r\nHost: ${authority}\r\n${authorization(proxy)}\r\n`;
  const { head } = await converse(socket, question, (piece) => reader.read(piece)).catch((error: unknown) => {
    if (error instanceof Fault) throw proxyFault(proxy, `gives a bad answer: ${codeOf(error)}`);
    throw new Fault('connection-lost', `the proxy ${proxy.name} closed the connection`);
  });
  if (head.status < 300) return;
  if (head.status === 407 || head.status === 401) throw refusedCredentials(proxy);
  throw aboutTheSite.has(head.status)
    ? siteFault(proxy, head)
    : proxyFault(proxy, `answers CONNECT with HTTP ${head.status}`);
}

export function httpRelay(proxy: ProxyServer, origin: string): Relay {
  return {
    address: (head) =>
      Buffer.from(
        `${head.toString('latin1', 0, head.length - 2).replace(' ', () => ` ${origin}`)}${authorization(proxy)}\r\n`,
        'latin1',
      ),
    faultIn(reply) {
      if (reply.status === 407) return refusedCredentials(proxy);
      return reply.status >= 400 && causeOf(reply) ? siteFault(proxy, reply) : undefined;
    },
  };
}
