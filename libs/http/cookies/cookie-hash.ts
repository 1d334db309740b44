import { type Cookie, fieldOf, fromStored, hasExpired, toStored } from './cookie.ts';

export const MAX_COOKIES = 180;

export type StoredCookies = Readonly<Record<string, string>>;

/**
 * The cookies that a jar starts from: a login's, or a cookie file's. The hash then holds only what has changed since,
 * in fields prefixed with the session, so a late commit from an earlier session cannot undo a login.
 */
export interface InitialCookies {
  /** Grows with each login. */
  readonly session: number;
  /** Tells one cookie file from another. */
  readonly source: string;
  readonly cookies: StoredCookies;
}

const SESSION_PREFIX = /^#(\d+)\.\w+ /;

export const storedForm = (cookies: Iterable<Cookie>): StoredCookies =>
  Object.fromEntries([...cookies].map((cookie) => [fieldOf(cookie), toStored(cookie)]));

/** A copy of the hash in which workers share a site's cookies, and the changes to write back to it. */
export class CookieHash {
  /** By field, oldest first. */
  readonly cookies = new Map<string, Cookie>();
  /** Null deletes a field. */
  readonly changes = new Map<string, string | null>();
  private readonly initial: StoredCookies;
  private readonly prefix: string;
  private newestCreated = 0;

  constructor(stored: StoredCookies, initial?: InitialCookies) {
    this.initial = initial?.cookies ?? {};
    this.prefix = initial ? `#${initial.session}.${initial.source} ` : '';
    const current = new Map(Object.entries(this.initial));
    for (const [field, value] of Object.entries(stored)) {
      const [prefix = '', session = 0] = SESSION_PREFIX.exec(field) ?? [];
      if (prefix === this.prefix) current.set(field.slice(prefix.length), value);
      else if (Number(session) <= (initial?.session ?? 0)) this.changes.set(field, null);
    }
    const cookies: Cookie[] = [];
    for (const [field, value] of current) {
      const cookie = fromStored(field, value);
      if (cookie) cookies.push(cookie);
      else if (!Object.hasOwn(this.initial, field)) this.changes.set(this.prefix + field, null);
    }
    for (const cookie of cookies.sort((a, b) => a.created - b.created)) {
      this.cookies.set(fieldOf(cookie), cookie);
      this.newestCreated = cookie.created;
    }
    this.prune();
  }

  /** A cookie that has already expired deletes the one that it replaces. */
  put(fresh: Cookie): void {
    const field = fieldOf(fresh);
    if (hasExpired(fresh, Date.now())) {
      this.delete(field);
      return;
    }
    const old = this.cookies.get(field);
    // No two cookies share a creation time, so that their order survives the hash.
    if (!old) this.newestCreated = Math.max(fresh.created, this.newestCreated + 1);
    const cookie = { ...fresh, created: old?.created ?? this.newestCreated };
    const stored = toStored(cookie);
    if (old && toStored(old) === stored) return;
    this.cookies.set(field, cookie);
    this.changes.set(this.prefix + field, stored);
  }

  delete(field: string): void {
    if (!this.cookies.delete(field)) return;
    // An initial cookie is not in the hash, so an empty field must hide it.
    this.changes.set(this.prefix + field, Object.hasOwn(this.initial, field) ? '' : null);
  }

  /** Drops expired cookies, and then the oldest of too many. */
  prune(): void {
    const now = Date.now();
    for (const [field, cookie] of this.cookies) {
      if (hasExpired(cookie, now)) this.delete(field);
    }
    for (const field of this.cookies.keys()) {
      if (this.cookies.size <= MAX_COOKIES) break;
      this.delete(field);
    }
  }
}
