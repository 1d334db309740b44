export { type Cookie, hasExpired } from './cookie.ts';
export { parseCookieFile } from './file.ts';
export { type Base, Jar, type StoredCookies, storedForm } from './jar.ts';
