import type { Socket } from 'node:net';
import { codeOf, Fault } from './messages.ts';
import { type ProxyServer, proxyFault, refusedCredentials } from './proxy.ts';

/** The replies of RFC 1928 that are about one destination. Many proxies say `Failure` for every such cause. */
const aboutTheSite =
  / - (Failure|NotAllowed|NetworkUnreachable|HostUnreachable|ConnectionRefused|TTLExpired|AddressNotSupported)$/;

/** The library is loaded before a socket is made, so that no event of that socket is missed. */
export async function socksTunneller(timeout: number) {
  const { SocksClient } = await import('socks');
  return async (socket: Socket, proxy: ProxyServer, host: string, port: number): Promise<void> => {
    await SocksClient.createConnection({
      command: 'connect',
      existing_socket: socket,
      proxy: { type: 5, host: proxy.host, port: proxy.port, userId: proxy.user, password: proxy.password },
      destination: { host, port },
      timeout,
    }).catch((error: unknown) => {
      throw faultOf(proxy, codeOf(error));
    });
  };
}

/** The library tells its errors apart only by their words. */
function faultOf(proxy: ProxyServer, message: string): Fault {
  const reply = aboutTheSite.exec(message)?.[1];
  if (reply) {
    const detail = `the proxy ${proxy.name} cannot reach the site (${reply})`;
    return new Fault(reply === 'TTLExpired' ? 'timeout' : 'connection-failed', detail);
  }
  if (/Authentication failed|no accepted authentication/.test(message)) return refusedCredentials(proxy);
  if (/socks5/i.test(message)) return proxyFault(proxy, `gives a bad answer: ${message}`);
  return new Fault('connection-lost', `the proxy ${proxy.name} closed the connection`);
}
