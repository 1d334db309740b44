// Weft's cookies in the browser's form, and back. The jar keeps a value's bytes as latin1, and the browser as UTF-8.
import type { CDPSession } from 'playwright-core';
import type { Cookie } from '../../../http/cookies/index.ts';

const asText = (bytes: string): string => Buffer.from(bytes, 'latin1').toString();

export const asBytes = (text: string): string => Buffer.from(text).toString('latin1');

/** A cookie that the browser refuses is left out, and costs the others nothing. */
export async function replaceCookies(session: CDPSession, cookies: readonly Cookie[]): Promise<void> {
  await session.send('Network.clearBrowserCookies');
  const sent = cookies.map(({ name, value, domain, path, expires, secure, httpOnly, subdomains }) =>
    session.send('Network.setCookie', {
      name: asText(name),
      value: asText(value),
      domain: subdomains ? `.${domain}` : domain,
      path,
      secure,
      httpOnly,
      expires: expires && expires / 1000,
    }),
  );
  await Promise.allSettled(sent);
}

export async function readCookies(session: CDPSession): Promise<Cookie[]> {
  const { cookies } = await session.send('Network.getAllCookies');
  return cookies.map(({ name, value, domain, path, expires, secure, httpOnly, session: isForSession }) => ({
    name: asBytes(name),
    value: asBytes(value),
    domain: domain.replace(/^\./, ''),
    path,
    created: Date.now(),
    expires: isForSession ? undefined : Math.round(expires * 1000),
    secure,
    httpOnly,
    subdomains: domain.startsWith('.'),
  }));
}
