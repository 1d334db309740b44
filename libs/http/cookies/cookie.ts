/** One cookie, and its stored form: a field of a hash. */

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
  /** Hidden from a rendered page's scripts. */
  readonly httpOnly?: boolean | undefined;
}

const MAX_PAIR_LENGTH = 4096;
const MAX_PATH_LENGTH = 1024;
const SENDABLE = /^[\x20-\x3a\x3c-\x7e\x80-\xff]*$/;

export function hasExpired(cookie: Cookie, now: number): boolean {
  return cookie.expires !== undefined && cookie.expires <= now;
}

export function fieldOf({ domain, path, name }: Pick<Cookie, 'domain' | 'path' | 'name'>): string {
  return `${domain} ${path} ${name}`;
}

/** The stored form is `{v: value, c: created, e?: expires, s?: 1 if secure, d?: 1 if for subdomains too, h?: 1 if HttpOnly}`. */
export function toStored({ value, created, expires, secure, subdomains, httpOnly }: Cookie): string {
  const flag = (isSet?: boolean): 1 | undefined => (isSet ? 1 : undefined);
  return JSON.stringify({ v: value, c: created, e: expires, s: flag(secure), d: flag(subdomains), h: flag(httpOnly) });
}

export function fromStored(field: string, stored: string): Cookie | undefined {
  const [domain = '', path = '', ...name] = field.split(' ');
  try {
    const { v, c, e, s, d, h }: Record<string, unknown> = JSON.parse(stored);
    if (typeof v !== 'string' || typeof c !== 'number') return undefined;
    const expires = typeof e === 'number' ? e : undefined;
    const cookie = { domain, path, name: name.join(' '), value: v, created: c, expires, secure: !!s, subdomains: !!d };
    return isWellFormed(cookie) ? { ...cookie, httpOnly: h ? true : undefined } : undefined;
  } catch {
    return undefined;
  }
}

/** Whether it can be stored, and sent in a header. */
export function isWellFormed({ name, value, path }: Cookie): boolean {
  const pair = name + value;
  // A path with a space matches no URL, and would break the field apart.
  const pathFits = path.length <= MAX_PATH_LENGTH && /^\/[\x21-\x7e]*$/.test(path);
  return pathFits && pair.length > 0 && pair.length <= MAX_PAIR_LENGTH && SENDABLE.test(pair);
}
