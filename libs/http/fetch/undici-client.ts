import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { Client } from 'undici';
import { MAX_HEAD_SIZE, trimBlanks } from './tidy-head.ts';

export type ParsedHeaders = Readonly<Record<string, string | string[] | undefined>>;

export const IDLE_MS = 15_000;
/** How long before the end of a server's `Keep-Alive: timeout` an idle connection is given up. */
const KEEP_ALIVE_MARGIN_MS = 250;

/** An undici client for one socket that is already open. It never gets another, so the guard's verdict holds. */
export function clientOver(socket: Duplex, scheme: 'http:' | 'https:'): Client {
  let isTaken = false;
  // The host is never used: every request names its own.
  return new Client(`${scheme}//weft.invalid`, {
    connect: (_options, done) =>
      queueMicrotask(() => {
        if (isTaken || socket.destroyed) return done(new Error('the connection is closed'), null);
        isTaken = true;
        done(null, socket as Socket);
      }),
    allowH2: true,
    pingInterval: 0,
    // The fetcher keeps one deadline for the whole request, and the tidier limits the head.
    headersTimeout: 0,
    bodyTimeout: 0,
    maxHeaderSize: 2 * MAX_HEAD_SIZE,
    keepAliveTimeout: IDLE_MS,
    keepAliveMaxTimeout: IDLE_MS,
    keepAliveTimeoutThreshold: KEEP_ALIVE_MARGIN_MS,
  });
}

export function headerMap(
  headers: ParsedHeaders,
  clean: (value: string) => string = trimBlanks,
): Map<string, string[]> {
  const map = new Map<string, string[]>();
  for (const [name, value = []] of Object.entries(headers)) {
    map.set(name, typeof value === 'string' ? [clean(value)] : value.map(clean));
  }
  return map;
}
