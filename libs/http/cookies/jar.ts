/** A site's cookies, read from and written back to a hash whose fields are `domain path name`. */

import { type Cookie, fieldOf, fromStored, goesWith, hasExpired, readSetCookie, toStored } from './cookie.ts';

const maxCookies = 180;

export type StoredCookies = Readonly<Record<string, string>>;

/**
 * The cookies that a jar starts from: a login's, or a browser's. The hash then holds only what has changed since, in
 * fields that name their base, so a late commit of an earlier session cannot undo a login.
 */
export interface Base {
  /** Grows with each login. */
  readonly session: number;
  /** Tells one cookie file from another. */
  readonly source: string;
  readonly cookies: StoredCookies;
}

const BASE_LABEL = /^#(\d+)\.\w+ /;

export const storedForm = (cookies: Iterable<Cookie>): StoredCookies =>
  Object.fromEntries([...cookies].map((cookie) => [fieldOf(cookie), toStored(cookie)]));

export class Jar {
  /** Oldest first. */
  readonly #cookies = new Map<string, Cookie>();
  readonly #changes = new Map<string, string | null>();
  readonly #base: StoredCookies;
  readonly #label: string;
  #newest = 0;

  constructor(stored: StoredCookies, base?: Base) {
    this.#base = base?.cookies ?? {};
    this.#label = base ? `#${base.session}.${base.source} ` : '';
    const own = new Map(Object.entries(this.#base));
    for (const [field, value] of Object.entries(stored)) {
      const [label = '', session = 0] = BASE_LABEL.exec(field) ?? [];
      if (label === this.#label) own.set(field.slice(label.length), value);
      else if (Number(session) <= (base?.session ?? 0)) this.#changes.set(field, null);
    }
    const cookies: Cookie[] = [];
    for (const [field, value] of own) {
      const cookie = fromStored(field, value);
      if (cookie) cookies.push(cookie);
      else if (!Object.hasOwn(this.#base, field)) this.#changes.set(this.#label + field, null);
    }
    for (const cookie of cookies.sort((a, b) => a.created - b.created)) {
      this.#cookies.set(fieldOf(cookie), cookie);
      this.#newest = cookie.created;
    }
    this.#prune(Date.now());
  }

  /** The Cookie header for a request, as latin1, always valid to send. */
  header(url: string): string | undefined {
    const target = this.#cookies.size > 0 && URL.parse(url);
    if (!target) return undefined;
    const now = Date.now();
    const pairs = [...this.#cookies.values()]
      .filter((cookie) => !hasExpired(cookie, now) && goesWith(cookie, target))
      .sort((a, b) => b.path.length - a.path.length)
      .map(({ name, value }) => (name ? `${name}=${value}` : value));
    return pairs.join('; ') || undefined;
  }

  /** Takes the Set-Cookie headers of a response from `url`, ignoring those that a browser would. */
  take(url: string, setCookies: readonly string[]): void {
    const source = setCookies.length > 0 && URL.parse(url);
    if (!source) return;
    const now = Date.now();
    const met = new Map<string, Cookie>();
    for (const header of setCookies) {
      const cookie = readSetCookie(header, source, now);
      if (cookie) met.set(fieldOf(cookie), cookie);
    }
    for (const [field, cookie] of met) {
      if (hasExpired(cookie, now)) this.#delete(field);
    }
    const live = [...met].filter(([, cookie]) => !hasExpired(cookie, now));
    for (const [field, cookie] of live.slice(-maxCookies)) this.#set(field, cookie);
    this.#prune(now);
  }

  /** What to write to the hash for all that happened since the jar was made; null deletes a field. */
  changes(): Readonly<Record<string, string | null>> {
    return Object.fromEntries(this.#changes);
  }

  contents(): StoredCookies {
    return storedForm(this.#cookies.values());
  }

  #set(field: string, fresh: Cookie): void {
    const old = this.#cookies.get(field);
    // No two cookies share a creation time, so that their order survives the hash.
    if (!old) this.#newest = Math.max(fresh.created, this.#newest + 1);
    const cookie = { ...fresh, created: old?.created ?? this.#newest };
    const stored = toStored(cookie);
    if (old && toStored(old) === stored) return;
    this.#cookies.set(field, cookie);
    this.#changes.set(this.#label + field, stored);
  }

  #delete(field: string): void {
    // An empty field hides a cookie of the base.
    if (this.#cookies.delete(field))
      this.#changes.set(this.#label + field, Object.hasOwn(this.#base, field) ? '' : null);
  }

  #prune(now: number): void {
    for (const [field, cookie] of this.#cookies) {
      if (hasExpired(cookie, now)) this.#delete(field);
    }
    for (const field of this.#cookies.keys()) {
      if (this.#cookies.size <= maxCookies) break;
      this.#delete(field);
    }
  }
}
