/** tough-cookie's jar, with a CookieHash as its store. */

import { createRequire } from 'node:module';
import type * as Tough from 'tough-cookie';
import { type Cookie, fieldOf, isWellFormed } from './cookie.ts';
import type { CookieHash } from './cookie-hash.ts';

const MAX_LIFE_MS = 400 * 24 * 3600 * 1000;

let library: typeof Tough | undefined;
const converted = new WeakMap<Cookie, Tough.Cookie>();

/** Loaded at the first cookie, since many crawls meet none. */
function tough(): typeof Tough {
  library ??= createRequire(import.meta.url)('tough-cookie') as typeof Tough;
  return library;
}

export function toughJarOver(hash: CookieHash): Tough.CookieJar {
  const { CookieJar, Store } = tough();
  const store = Object.assign(new Store(), {
    synchronous: true,
    // The hash itself gives a new cookie the age of the one it replaces, so the jar need not find that.
    findCookie(_domain: string, _path: string, _name: string, done: Tough.Callback<undefined>): void {
      done(null, undefined);
    },
    // The hash holds one site's cookies, and the jar picks those that match.
    findCookies(_domain: string, _path: string, _allowSpecialUse: boolean, done: Tough.Callback<Tough.Cookie[]>): void {
      done(null, [...hash.cookies.values()].map(toTough));
    },
    putCookie(accepted: Tough.Cookie, done: Tough.ErrorCallback): void {
      const cookie = fromTough(accepted);
      if (isWellFormed(cookie)) hash.put(cookie);
      done(null);
    },
    removeCookie(domain: string, path: string, name: string, done: Tough.ErrorCallback): void {
      hash.delete(fieldOf({ domain: asHostname(domain), path, name }));
      done(null);
    },
  });
  return new CookieJar(store);
}

/** Reads a Set-Cookie header of a response from `url`. */
export function parseSetCookie(header: string, url: URL): Tough.Cookie | undefined {
  // The parser would trim 0xA0 as white space, though here it is the last byte of a UTF-8 character.
  const cookie = tough().parse(header.replaceAll('\xa0', '\ue000'), { loose: true });
  if (!cookie) return undefined;
  cookie.key = cookie.key.replaceAll('\ue000', '\xa0');
  cookie.value = cookie.value.replaceAll('\ue000', '\xa0');
  // A host such as `intranet` may name itself as the domain. Browsers keep that cookie for the host alone.
  if (cookie.domain === url.hostname && !isRegistrable(cookie.domain)) cookie.domain = null;
  return cookie;
}

function isRegistrable(domain: string): boolean {
  return tough().getPublicSuffix(domain, { allowSpecialUseDomain: true, ignoreError: true }) !== undefined;
}

function toTough(cookie: Cookie): Tough.Cookie {
  const known = converted.get(cookie);
  if (known) return known;
  const made = new (tough().Cookie)({
    key: cookie.name,
    value: cookie.value,
    domain: cookie.domain.replace(/^\[|\]$/g, ''),
    path: cookie.path,
    creation: new Date(cookie.created),
    expires: cookie.expires === undefined ? 'Infinity' : new Date(cookie.expires),
    secure: cookie.secure,
    hostOnly: !cookie.subdomains,
  });
  converted.set(cookie, made);
  return made;
}

function fromTough(cookie: Tough.Cookie): Cookie {
  const now = Date.now();
  const expiry = cookie.expiryTime(new Date(now)) ?? Infinity;
  return {
    domain: asHostname(cookie.cdomain() ?? ''),
    path: cookie.path ?? '/',
    name: cookie.key,
    value: cookie.value,
    created: now,
    expires: expiry === Infinity ? undefined : Math.min(expiry, now + MAX_LIFE_MS),
    secure: cookie.secure,
    subdomains: !cookie.hostOnly,
    httpOnly: cookie.httpOnly || undefined,
  };
}

/** The hash spells an IPv6 address as a URL does, and tough-cookie without the brackets. */
const asHostname = (domain: string): string => (domain.includes(':') ? `[${domain}]` : domain);
