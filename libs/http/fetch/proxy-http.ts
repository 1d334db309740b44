/** HTTP proxies: a CONNECT tunnel for https, and requests in absolute form for http. */

import type { Socket } from 'node:net';
import type { ForwardProxy } from './connector.ts';
import { FetchError, type Response } from './messages.ts';
import { credentialsError, type ProxyServer, proxyError } from './proxy.ts';
import { TidySocket } from './tidy-socket.ts';
import { clientOver, headerMap } from './undici-client.ts';

type Reply = Pick<Response, 'status' | 'headers'>;

/** What working proxies answer to CONNECT when they cannot, or may not, reach that one site. */
const ABOUT_THE_SITE = new Set([403, 404, 500, 502, 503, 504]);

function authorizationOf({ user, password }: ProxyServer): string | undefined {
  return user || password ? `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}` : undefined;
}

/** The cause that a proxy gives for a reply of its own making, in RFC 9209's header or in Squid's. */
function causeOf({ headers }: Reply): string | undefined {
  const standard = /;\s*error=(\w+)/.exec(headers.get('proxy-status')?.join() ?? '')?.[1];
  return (standard ?? /^ERR_\w+/.exec(headers.get('x-squid-error')?.[0] ?? '')?.[0])?.slice(0, 60);
}

function siteError(proxy: ProxyServer, reply: Reply): FetchError {
  const cause = causeOf(reply) ?? '';
  const detail = `the proxy ${proxy.name} cannot reach the site (HTTP ${reply.status}${cause && `, ${cause}`})`;
  if (/dns/i.test(cause)) return new FetchError(cause === 'dns_timeout' ? 'dns-error' : 'no-such-host', detail);
  if (reply.status === 504) return new FetchError('timeout', detail);
  if (/terminated|incomplete|ZERO_SIZE|READ_ERROR/.test(cause)) return new FetchError('connection-lost', detail);
  return new FetchError(/protocol|INVALID_RESP/.test(cause) ? 'bad-response' : 'connection-failed', detail);
}

/** Resolves once `socket` is a tunnel to the host. */
export async function httpTunnel(socket: Socket, proxy: ProxyServer, host: string, port: number): Promise<void> {
  const authority = `${host.includes(':') ? `[${host}]` : host}:${port}`;
  const tidySocket = new TidySocket(socket);
  const reply = await sendConnect(tidySocket, authority, proxy).catch(() => {
    const { failure } = tidySocket;
    if (failure?.reason === 'bad-response') throw proxyError(proxy, `gives a bad answer: ${failure.message}`);
    throw new FetchError('connection-lost', `the proxy ${proxy.name} closed the connection`);
  });
  tidySocket.release();
  if (reply.status < 300) return;
  if (reply.status === 407 || reply.status === 401) throw credentialsError(proxy);
  throw ABOUT_THE_SITE.has(reply.status)
    ? siteError(proxy, reply)
    : proxyError(proxy, `answers CONNECT with HTTP ${reply.status}`);
}

function sendConnect(socket: TidySocket, authority: string, proxy: ProxyServer): Promise<Reply> {
  const headers = { host: authority, 'proxy-authorization': authorizationOf(proxy) };
  return new Promise((resolve, reject) => {
    clientOver(socket, 'http:').dispatch(
      { method: 'CONNECT', path: authority, headers, reset: false },
      {
        onRequestStart: () => {},
        onRequestUpgrade: (_controller, status, fields) => resolve({ status, headers: headerMap(fields) }),
        onResponseError: (_controller, error) => reject(error),
      },
    );
  });
}

export function httpForwardProxy(proxy: ProxyServer, origin: string): ForwardProxy {
  const authorization = authorizationOf(proxy);
  const ending = authorization ? `Proxy-Authorization: ${authorization}\r\n\r\n` : '\r\n';
  return {
    rewriteRequest(head) {
      const lines = head.toString('latin1', 0, head.length - '\r\n'.length);
      const target = lines.indexOf(' ') + 1;
      return Buffer.from(lines.slice(0, target) + origin + lines.slice(target) + ending, 'latin1');
    },
    errorIn(reply) {
      if (reply.status === 407) return credentialsError(proxy);
      return reply.status >= 400 && causeOf(reply) ? siteError(proxy, reply) : undefined;
    },
  };
}
