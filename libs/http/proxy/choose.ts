import { hash } from 'node:crypto';
import { messageOf, UsageError } from '../../base/index.ts';
import { hostOf } from '../../model/index.ts';
import { bypassTest } from './bypass.ts';
import { parseProxy } from './parse.ts';

type Chooser = (url: string) => string | undefined;
type Variables = Readonly<Record<string, string | undefined>>;

const LOOPBACK = 'localhost 127.0.0.0/8 ::1';

/** Gives a URL's proxy: one of `proxies`, or with none, what the usual variables say. A bad one throws at once. */
export function createProxyChooser(proxies: readonly string[], env: Variables): Chooser {
  return proxies.length > 0 ? byHost(proxies.map(parseProxy)) : byVariables(env);
}

/** Rendezvous hashing: the list's order does not matter, and taking a proxy away moves only its own hosts. */
function byHost(proxies: readonly string[]): Chooser {
  if (proxies.length === 1) return () => proxies[0];
  let last: { host: string; proxy: string | undefined } | undefined;
  return (url) => {
    const host = hostOf(url);
    if (last?.host !== host) {
      const scores = proxies.map((proxy) => hash('sha256', `${host} ${proxy}`, 'buffer').readUIntBE(0, 6));
      last = { host, proxy: proxies[scores.indexOf(Math.max(...scores))] };
    }
    return last.proxy;
  };
}

function byVariables(env: Variables): Chooser {
  const http = proxyIn(env, 'http_proxy', 'all_proxy');
  const https = proxyIn(env, 'https_proxy', 'all_proxy');
  if (!http && !https) return () => undefined;
  const bypasses = bypassTest(`${LOOPBACK} ${env.no_proxy || env.NO_PROXY || ''}`);
  return (url) => {
    if (bypasses(url)) return undefined;
    return url.startsWith('https:') ? https : http;
  };
}

function proxyIn(env: Variables, ...names: string[]): string | undefined {
  const name = names.flatMap((each) => [each, each.toUpperCase()]).find((each) => env[each]?.trim());
  try {
    return name && parseProxy(env[name] ?? '');
  } catch (error) {
    throw new UsageError(`The variable ${name} is no proxy. ${messageOf(error)}`);
  }
}
