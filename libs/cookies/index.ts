/** A site's cookies, read from and written back to a hash whose fields are `domain path name`. */

import { type Cookie, fieldOf, fromStored, goesWith, hasExpired, readSetCookie, toStored } from './cookie.ts';

const maxCookies = 180;

export class Jar {
  /** Oldest first. */
  readonly #cookies = new Map<string, Cookie>();
  readonly #changes = new Map<string, string | null>();
  #newest = 0;

  constructor(stored: Readonly<Record<string, string>>) {
    const cookies: Cookie[] = [];
    for (const [field, value] of Object.entries(stored)) {
      const cookie = fromStored(field, value);
      if (cookie) cookies.push(cookie);
      else this.#changes.set(field, null);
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

  #set(field: string, fresh: Cookie): void {
    const old = this.#cookies.get(field);
    // No two cookies share a creation time, so that their order survives the hash.
    if (!old) this.#newest = Math.max(fresh.created, this.#newest + 1);
    const cookie = { ...fresh, created: old?.created ?? this.#newest };
    const stored = toStored(cookie);
    if (old && toStored(old) === stored) return;
    this.#cookies.set(field, cookie);
    this.#changes.set(field, stored);
  }

  #delete(field: string): void {
    if (this.#cookies.delete(field)) this.#changes.set(field, null);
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
