/** The route through a proxy, with the guard's judgement of a site that Weft does not itself connect to. */

import { allowedAddresses, type Destination, type Route, refusal } from './connector.ts';
import { type Resolver, within } from './dns.ts';
import { Fault, longestTimerMs, type Request } from './messages.ts';
import { dial, during, isSocks, type ProxyServer } from './proxy.ts';
import { httpRelay, httpTunnel } from './proxy-http.ts';
import { socksTunneller } from './proxy-socks.ts';

interface Target {
  /** What the proxy is asked for. */
  readonly host: string;
  readonly judged: readonly string[];
  /** Our own name servers say that it does not exist. */
  readonly isAbsent?: boolean;
}

const maxLookUpMs = 5000;
const maxNameLength = 254;
const internalName = /^[^.]+\.?$|\.(?:local|localdomain|internal|intranet|lan|corp|home|home\.arpa)\.?$/;

export function proxyRoute(resolver: Resolver, proxy: ProxyServer, { url, timeoutMs }: Request): Route {
  return async (destination, signal) => {
    const target =
      proxy.protocol === 'socks5:'
        ? await byAddress(resolver, destination)
        : await byName(resolver, destination, Math.min(maxLookUpMs, timeoutMs / 3));
    const tunnel = isSocks(proxy) ? await socksTunneller(Math.min(2 * timeoutMs, longestTimerMs)) : httpTunnel;
    const link = { ...(await dial(resolver, proxy, signal)), judged: target.judged };
    const { protocol, origin } = new URL(url);
    if (!isSocks(proxy) && protocol === 'http:') return { ...link, relay: httpRelay(proxy, origin) };
    await during(link.socket, signal, () => tunnel(link.socket, proxy, target.host, destination.port)).catch(
      (error) => {
        const isUnreachable = error instanceof Fault && error.reason === 'connection-failed' && !error.byProxy;
        throw isUnreachable && target.isAbsent
          ? new Fault('no-such-host', `${target.host} does not exist, and ${error.message}`)
          : error;
      },
    );
    return link;
  };
}

async function byAddress(resolver: Resolver, destination: Destination): Promise<Target> {
  const [host = ''] = await allowedAddresses(resolver, destination);
  return { host, judged: [host] };
}

/** The proxy may pick any of a name's addresses, so all must be allowed. It may also know names that we do not. */
async function byName(resolver: Resolver, { host, allows }: Destination, patienceMs: number): Promise<Target> {
  if (host.length > maxNameLength) throw new Fault('no-such-host', 'the host name is too long');
  const found = await within(
    patienceMs,
    resolver.resolve(host).catch((fault: Fault) => fault),
  );
  if (found && !(found instanceof Fault)) {
    const refused = found.find((address) => !allows(address));
    if (refused) throw refusal(refused);
    return { host, judged: found };
  }
  // A name is no public address, so it passes only a guard that is open to this host.
  const judged = internalName.test(host) ? [host] : [];
  if (!judged.every((name) => allows(name)))
    throw new Fault('private-address', `${host} is a name of a private network`);
  return { host, judged, isAbsent: found?.reason === 'no-such-host' };
}
