import type { CookieJar } from 'tough-cookie';
import { hostOf, siteOf } from '../../model/index.ts';
import { type Cookie, fieldOf, isWellFormed } from './cookie.ts';
import { CookieHash, type InitialCookies, MAX_COOKIES, type StoredCookies, storedForm } from './cookie-hash.ts';
import { parseSetCookie, toughJarOver } from './tough-store.ts';

/** Enough for one response to delete a full jar and fill it again. Of more, the last count. */
const MAX_SET_COOKIES = 2 * MAX_COOKIES;

/** A site's cookies. tough-cookie decides which are accepted and which are sent. */
export class Jar {
  private readonly hash: CookieHash;
  private toughJar: CookieJar | undefined;

  constructor(stored: StoredCookies, initial?: InitialCookies) {
    this.hash = new CookieHash(stored, initial);
  }

  /** The Cookie header for a request, as latin1, always valid to send. */
  header(url: string): string | undefined {
    const target = this.hash.cookies.size > 0 && URL.parse(url);
    if (!target) return undefined;
    return this.jar().getCookieStringSync(keepingEscapes(target)) || undefined;
  }

  /** Takes the Set-Cookie headers of a response from `url`, ignoring those that a browser would. */
  take(url: string, setCookies: readonly string[]): void {
    const source = setCookies.length > 0 && URL.parse(url);
    if (!source) return;
    for (const header of setCookies.slice(-MAX_SET_COOKIES)) {
      const cookie = parseSetCookie(header, source);
      if (cookie) this.jar().setCookieSync(cookie, keepingEscapes(source), { ignoreError: true });
    }
    this.hash.prune();
  }

  all(): Cookie[] {
    return [...this.hash.cookies.values()];
  }

  /** Takes what a browser did, on the page at `url`, to the cookies that it was given. Other sites' are dropped. */
  takeChanges(url: string, given: readonly Cookie[], left: readonly Cookie[]): void {
    const site = siteOf(hostOf(url));
    const before = new Map(given.map((cookie) => [fieldOf(cookie), cookie.value]));
    for (const cookie of left) {
      const isChanged = before.get(fieldOf(cookie)) !== cookie.value;
      if (isChanged && siteOf(cookie.domain) === site && isWellFormed(cookie)) this.hash.put(cookie);
      before.delete(fieldOf(cookie));
    }
    for (const field of before.keys()) this.hash.delete(field);
    this.hash.prune();
  }

  /** What to write to the hash for all that happened since the jar was made; null deletes a field. */
  changes(): Readonly<Record<string, string | null>> {
    return Object.fromEntries(this.hash.changes);
  }

  contents(): StoredCookies {
    return storedForm(this.hash.cookies.values());
  }

  private jar(): CookieJar {
    this.toughJar ??= toughJarOver(this.hash);
    return this.toughJar;
  }
}

/** tough-cookie unescapes a URL's path once, where browsers match a cookie's path against it as written. */
function keepingEscapes(url: URL): URL {
  return url.pathname.includes('%') ? new URL(url.origin + url.pathname.replaceAll('%', '%25')) : url;
}
