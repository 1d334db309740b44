// The parts of a URL that is already serialised, as `resolveLink` and `URL.href` give it.
import { createRequire } from 'node:module';
import { isIPv4 } from 'node:net';

export function isHttp(url: string): boolean {
  return url.startsWith('https://') || url.startsWith('http://');
}

/** The host name without port or trailing dot, IPv6 in brackets. Empty for a URL with no host, such as `mailto:`. */
export function hostOf(url: string): string {
  const authority = authorityOf(url);
  const port = authority.indexOf(':', authority.startsWith('[') ? authority.indexOf(']') : 0);
  const host = port < 0 ? authority : authority.slice(0, port);
  return host.length > 1 && host.endsWith('.') ? host.slice(0, -1) : host;
}

/** Scheme, host and port of an http(s) URL. */
export function originOf(url: string): string {
  return `${url.slice(0, url.indexOf(':'))}://${authorityOf(url)}`;
}

/** Path and query: the target of a request. */
export function pathOf(url: string): string {
  const fragment = url.indexOf('#');
  return url.slice(pathStart(url), fragment < 0 ? url.length : fragment);
}

let tldts: typeof import('tldts') | undefined;

/** The registrable domain, private suffixes such as github.io counted; the host itself where there is none. */
export function siteOf(host: string): string {
  if (!host.includes('.') || isIPv4(host)) return host;
  // The suffix list takes tens of milliseconds to load.
  tldts ??= createRequire(import.meta.url)('tldts') as typeof import('tldts');
  return tldts.getDomain(host, { allowPrivateDomains: true, extractHostname: false }) ?? host;
}

function authorityOf(url: string): string {
  const authority = url.slice(url.indexOf(':') + 3, pathStart(url));
  return authority.slice(authority.indexOf('@') + 1);
}

function pathStart(url: string): number {
  const afterScheme = url.indexOf(':') + 1;
  if (!url.startsWith('//', afterScheme)) return afterScheme;
  const slash = url.indexOf('/', afterScheme + 2);
  return slash < 0 ? url.length : slash;
}

/** Cloudflare puts a link to this path in place of an e-mail address, and a script puts the address back. */
export const EMAIL_PLACEHOLDER_PATH = '/cdn-cgi/l/email-protection';
