// HTTP heads that say how a stored body is to be replayed, where the one that came would mislead.
import { STATUS_CODES } from 'node:http';
import type { HttpMessage } from './read.ts';

export type HttpHead = Pick<HttpMessage, 'status' | 'headers'>;

/** These describe the stored bytes, or the 304's own lack of any. */
const ABOUT_THE_BODY = /^(?:x-weft-original-)?(?:content-(?:length|encoding|type|range)|transfer-encoding)$/;

export function headBytes({ status, headers }: HttpHead): Buffer {
  const lines = [...headers].flatMap(([name, values]) => values.map((value) => `${name}: ${value}\r\n`));
  return Buffer.from(`HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}\r\n${lines.join('')}\r\n`, 'latin1');
}

/** The earlier head brought up to date by a 304's, as a cache does it. Replay tools serve a revisit's head as it is. */
export function freshenedHead(earlier: HttpHead, notModified: HttpHead['headers']): HttpHead {
  const updates = [...notModified].filter(([name]) => !ABOUT_THE_BODY.test(name));
  const headers = new Map([...earlier.headers, ...updates]).set('x-weft-original-status', ['304']);
  return { status: earlier.status, headers };
}

/** The head for the same body with its content codings undone. */
export function decodedHead({ status, headers }: HttpHead, length: number): HttpHead {
  const isOutdated = (name: string): boolean => name === 'content-encoding' || name === 'content-length';
  const renamed = [...headers].map(
    ([name, values]) => [isOutdated(name) ? `x-weft-original-${name}` : name, values] as const,
  );
  return { status, headers: new Map(renamed).set('content-length', [String(length)]) };
}
