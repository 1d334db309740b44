/** The route through a proxy. The guard still checks the site's addresses, though only the proxy connects to them. */

import { allowedAddresses, type Destination, privateAddressError, type Route } from './connector.ts';
import { type DnsResolver, resultWithin } from './dns.ts';
import { FetchError, LONGEST_TIMER_MS, type Request } from './messages.ts';
import { closeOnFailure, connectToProxy, isSocks, type ProxyServer } from './proxy.ts';
import { httpForwardProxy, httpTunnel } from './proxy-http.ts';
import { loadSocksTunnel } from './proxy-socks.ts';

interface Target {
  /** What the proxy is asked for. */
  readonly host: string;
  readonly guardedAddresses: readonly string[];
  /** Our own name servers say that it does not exist. */
  readonly isAbsent?: boolean;
}

const MAX_LOOK_UP_MS = 5000;
const MAX_NAME_LENGTH = 254;
const INTERNAL_NAME = /^[^.]+\.?$|\.(?:local|localdomain|internal|intranet|lan|corp|home|home\.arpa)\.?$/;

export function proxyRoute(resolver: DnsResolver, proxy: ProxyServer, { url, timeoutMs }: Request): Route {
  return async (destination, signal) => {
    const target =
      proxy.protocol === 'socks5:'
        ? await byAddress(resolver, destination)
        : await byName(resolver, destination, Math.min(MAX_LOOK_UP_MS, timeoutMs / 3));
    const tunnel = isSocks(proxy) ? await loadSocksTunnel(Math.min(2 * timeoutMs, LONGEST_TIMER_MS)) : httpTunnel;
    const opened = { ...(await connectToProxy(resolver, proxy, signal)), guardedAddresses: target.guardedAddresses };
    const { protocol, origin } = new URL(url);
    if (!isSocks(proxy) && protocol === 'http:') return { ...opened, forwardProxy: httpForwardProxy(proxy, origin) };
    await closeOnFailure(opened.socket, signal, () =>
      tunnel(opened.socket, proxy, target.host, destination.port),
    ).catch((error) => {
      const isUnreachable = error instanceof FetchError && error.reason === 'connection-failed' && !error.byProxy;
      throw isUnreachable && target.isAbsent
        ? new FetchError('no-such-host', `${target.host} does not exist, and ${error.message}`)
        : error;
    });
    return opened;
  };
}

async function byAddress(resolver: DnsResolver, destination: Destination): Promise<Target> {
  const [host = ''] = await allowedAddresses(resolver, destination);
  return { host, guardedAddresses: [host] };
}

/** The proxy may pick any of a name's addresses, so all must be allowed. It may also know names that we do not. */
async function byName(resolver: DnsResolver, { host, allows }: Destination, lookUpMs: number): Promise<Target> {
  if (host.length > MAX_NAME_LENGTH) throw new FetchError('no-such-host', 'the host name is too long');
  const found = await resultWithin(
    lookUpMs,
    resolver.resolve(host).catch((error: FetchError) => error),
  );
  if (found && !(found instanceof FetchError)) {
    const refused = found.find((address) => !allows(address));
    if (refused) throw privateAddressError(refused);
    return { host, guardedAddresses: found };
  }
  // The guard refuses all text that is no address, so an internal name passes only if a seed opened that host.
  const guardedAddresses = INTERNAL_NAME.test(host) ? [host] : [];
  if (!guardedAddresses.every((name) => allows(name)))
    throw new FetchError('private-address', `${host} is a name of a private network`);
  return { host, guardedAddresses, isAbsent: found?.reason === 'no-such-host' };
}
