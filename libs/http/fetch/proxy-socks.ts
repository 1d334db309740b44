import { describeError, FetchError } from './messages.ts';
import { credentialsError, type ProxyServer, proxyError, type Tunnel } from './proxy.ts';

/** The replies of RFC 1928 that are about one destination. Many proxies say `Failure` for every such cause. */
const ABOUT_THE_SITE =
  / - (Failure|NotAllowed|NetworkUnreachable|HostUnreachable|ConnectionRefused|TTLExpired|AddressNotSupported)$/;

/** The library is loaded before a socket is made, so that no event of that socket is missed. */
export async function loadSocksTunnel(timeout: number): Promise<Tunnel> {
  const { SocksClient } = await import('socks');
  return async (socket, proxy, host, port) => {
    await SocksClient.createConnection({
      command: 'connect',
      existing_socket: socket,
      proxy: { type: 5, host: proxy.host, port: proxy.port, userId: proxy.user, password: proxy.password },
      destination: { host, port },
      timeout,
    }).catch((error: unknown) => {
      throw socksError(proxy, describeError(error));
    });
  };
}

/** The socks package gives its errors no codes, so its messages are all there is to go by. */
function socksError(proxy: ProxyServer, message: string): FetchError {
  const reply = ABOUT_THE_SITE.exec(message)?.[1];
  if (reply) {
    const detail = `the proxy ${proxy.name} cannot reach the site (${reply})`;
    return new FetchError(reply === 'TTLExpired' ? 'timeout' : 'connection-failed', detail);
  }
  if (/Authentication failed|no accepted authentication/.test(message)) return credentialsError(proxy);
  if (/socks5/i.test(message)) return proxyError(proxy, `gives a bad answer: ${message}`);
  return new FetchError('connection-lost', `the proxy ${proxy.name} closed the connection`);
}
