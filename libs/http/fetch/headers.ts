/** The headers that tell a crawler where to go next, and when. */

import { resolveLink } from '../../model/index.ts';
import type { Response } from './messages.ts';

const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/** Where a redirect leads. Bytes outside ASCII are escaped one by one, so the server gets back what it sent. */
export function locationOf(response: Pick<Response, 'status' | 'headers'>, base: string): string | undefined {
  const location = REDIRECTS.has(response.status) && response.headers.get('location')?.find((value) => value !== '');
  if (!location) return undefined;
  const escaped = location.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
  return resolveLink(escaped, base);
}

/** The wait that Retry-After asks for, uncapped. A date is taken against the server's own clock, if it shows it. */
export function retryAfterMs({ headers }: Pick<Response, 'headers'>): number | undefined {
  const value = headers.get('retry-after')?.[0] ?? '';
  const seconds = /^(\d+(?:\.\d+)?)(?:,|$)/.exec(value)?.[1];
  if (seconds) return Math.min(Math.ceil(Number(seconds) * 1000), Number.MAX_SAFE_INTEGER);
  const until = parseDate(value);
  if (until === undefined) return undefined;
  return Math.max(0, until - (parseDate(headers.get('date')?.[0] ?? '') ?? Date.now()));
}

/** Date.parse alone finds a date in almost anything, and takes one with no zone as local time. */
function parseDate(text: string): number | undefined {
  if (!/\d\d:\d\d/.test(text)) return undefined;
  const time = Date.parse(/[\d ][a-z]{1,4}$|:\d\d ?[+-]\d\d:?\d\d$|GMT/i.test(text) ? text : `${text} GMT`);
  return Number.isNaN(time) ? undefined : time;
}
