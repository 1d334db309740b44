// Who may talk to the console at all.
import { hash, timingSafeEqual } from 'node:crypto';
import { isIP, isIPv4 } from 'node:net';
import { hostname } from 'node:os';
import type { HonoRequest, MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import { HttpError } from './http-error.ts';

export const isLoopback = (host: string): boolean =>
  host === 'localhost' || host === '::1' || (isIPv4(host) && host.startsWith('127.'));

/** Only the console's own script and style run in its origin, and no other site may frame or embed it. */
export const securityHeaders: MiddlewareHandler = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    styleSrc: ["'self'"],
    // A screenshot needs the token, so the page fetches it and shows it as a blob.
    imgSrc: ["'self'", 'blob:'],
    connectSrc: ["'self'"],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
    requireTrustedTypesFor: ["'script'"],
  },
  xFrameOptions: 'DENY',
  strictTransportSecurity: false,
});

/** A name that a stranger can point at this machine would put the console in the stranger's origin. An address cannot. */
export function ownHostsOnly(listensOn: string, allowed: readonly string[]): MiddlewareHandler {
  const isOpen = !isLoopback(listensOn);
  const names = new Set([...allowed, ...(isOpen ? [listensOn, hostname()] : [])].map((name) => name.toLowerCase()));
  return (context, next) => {
    const header = context.req.header('host') ?? '';
    const host = header
      .toLowerCase()
      .replace(/:\d+$/, '')
      .replace(/^\[(.*)\]$/, '$1');
    if (isLoopback(host) || names.has(host) || (isOpen && isIP(host))) return next();
    const fix = 'If that name is yours, start the console with --allow-host NAME';
    throw new HttpError(403, `The Host ${JSON.stringify(header)} is not this console's. ${fix}.`);
  };
}

/** Another port of this machine is another site too. Programs send neither header. */
function isCrossSite(request: HonoRequest): boolean {
  const site = request.header('sec-fetch-site');
  const origin = request.header('origin');
  if (site !== undefined && site !== 'same-origin' && site !== 'none') return true;
  return origin !== undefined && URL.parse(origin)?.host !== request.header('host')?.toLowerCase();
}

export const sameSiteOnly: MiddlewareHandler = (context, next) => {
  if (isCrossSite(context.req)) throw new HttpError(403, 'The console takes no cross-site request. Open its own page.');
  return next();
};

/** The token travels in a header and never in a cookie, which a browser would also hand to the host's other ports. */
export function tokenHoldersOnly(token: string | undefined): MiddlewareHandler {
  const digestOf = (text: string): Buffer => hash('sha256', text, 'buffer');
  return (context, next) => {
    const given = /^Bearer +(.+)$/i.exec(context.req.header('authorization') ?? '')?.[1];
    if (token === undefined || (given && timingSafeEqual(digestOf(given), digestOf(token)))) return next();
    context.header('www-authenticate', 'Bearer realm="weft"');
    const cause = given ? "That is not this console's token" : 'This console needs its token';
    throw new HttpError(401, `${cause}. Send it as "Authorization: Bearer TOKEN".`);
  };
}
