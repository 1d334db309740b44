/** One cookie: how it is read from Set-Cookie, which requests it goes with, and how it is stored. */

import { createRequire } from 'node:module';
import type * as ToughCookie from 'tough-cookie';

export interface Cookie {
  readonly domain: string;
  readonly path: string;
  readonly name: string;
  readonly value: string;
  /** Epoch ms, as is `expires`, which a session cookie lacks. */
  readonly created: number;
  readonly expires: number | undefined;
  readonly secure: boolean;
  readonly subdomains: boolean;
}

const maxPairLength = 4096;
const maxPathLength = 1024;
const maxLifeMs = 400 * 24 * 3600 * 1000;
const sendable = /^[\x20-\x3a\x3c-\x7e\x80-\xff]*$/;

let library: typeof ToughCookie | undefined;

/** Loaded at the first cookie, since many crawls meet none. */
function tough(): typeof ToughCookie {
  library ??= createRequire(import.meta.url)('tough-cookie') as typeof ToughCookie;
  return library;
}

/** The cookie that a browser would take from this header of a response from `url`, if any. */
export function readSetCookie(header: string, url: URL, now: number): Cookie | undefined {
  // The parser would trim 0xA0 as white space, though here it is the last byte of a UTF-8 character.
  const parsed = tough().parse(header.replaceAll('\xa0', '\ue000'), { loose: true });
  if (!parsed) return undefined;
  const domain = parsed.domain ?? url.hostname;
  const subdomains = parsed.domain !== null && isRegistrable(domain);
  const expiry = parsed.expiryTime(new Date(now));
  const cookie: Cookie = {
    domain,
    path: parsed.path ?? tough().defaultPath(url.pathname),
    name: parsed.key.replaceAll('\ue000', '\xa0'),
    value: parsed.value.replaceAll('\ue000', '\xa0'),
    created: now,
    expires: expiry === undefined || expiry === Infinity ? undefined : Math.min(expiry, now + maxLifeMs),
    secure: parsed.secure,
    subdomains,
  };
  return isWellFormed(cookie) && keepsItsPrefix(cookie) && coversOrigin(cookie, url) ? cookie : undefined;
}

export function goesWith(cookie: Cookie, url: URL): boolean {
  return coversOrigin(cookie, url) && tough().pathMatch(url.pathname, cookie.path);
}

export function hasExpired(cookie: Cookie, now: number): boolean {
  return cookie.expires !== undefined && cookie.expires <= now;
}

export function fieldOf({ domain, path, name }: Cookie): string {
  return `${domain} ${path} ${name}`;
}

/** The stored form is `{v: value, c: created, e?: expires, s?: 1 if secure, d?: 1 if for subdomains too}`. */
export function toStored({ value, created, expires, secure, subdomains }: Cookie): string {
  return JSON.stringify({ v: value, c: created, e: expires, s: secure ? 1 : undefined, d: subdomains ? 1 : undefined });
}

export function fromStored(field: string, stored: string): Cookie | undefined {
  const [domain = '', path = '', ...name] = field.split(' ');
  try {
    const { v, c, e, s, d }: Record<string, unknown> = JSON.parse(stored);
    if (typeof v !== 'string' || typeof c !== 'number') return undefined;
    const expires = typeof e === 'number' ? e : undefined;
    const cookie = { domain, path, name: name.join(' '), value: v, created: c, expires, secure: !!s, subdomains: !!d };
    return isWellFormed(cookie) ? cookie : undefined;
  } catch {
    return undefined;
  }
}

/** False for public suffixes and IP addresses, whose cookies stay with the host that set them. */
function isRegistrable(domain: string): boolean {
  return tough().getPublicSuffix(domain, { allowSpecialUseDomain: true, ignoreError: true }) !== undefined;
}

function isWellFormed({ name, value, path }: Cookie): boolean {
  const pair = name + value;
  // A path with a space matches no URL, and would break the field apart.
  const pathFits = path.length <= maxPathLength && /^\/[\x21-\x7e]*$/.test(path);
  return pathFits && pair.length > 0 && pair.length <= maxPairLength && sendable.test(pair);
}

function keepsItsPrefix({ name, value, secure, subdomains, path }: Cookie): boolean {
  const prefix = /^__(secure|host)-/i.exec(name || value)?.[1]?.toLowerCase();
  if (!prefix) return true;
  return name !== '' && secure && (prefix === 'secure' || (!subdomains && path === '/'));
}

function coversOrigin({ domain, subdomains, secure }: Cookie, url: URL): boolean {
  if (secure && !isSecure(url)) return false;
  return domain === url.hostname || (subdomains && tough().domainMatch(url.hostname, domain, false) === true);
}

/** Browsers trust the machine itself as they trust HTTPS. */
function isSecure({ protocol, hostname }: URL): boolean {
  return protocol === 'https:' || /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);
}
