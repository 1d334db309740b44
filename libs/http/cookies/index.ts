export { type Cookie, hasExpired } from './cookie.ts';
export { type InitialCookies, type StoredCookies, storedForm } from './cookie-hash.ts';
export { parseCookieFile } from './file.ts';
export { Jar } from './jar.ts';
export type { WebStorage } from './web-storage.ts';
