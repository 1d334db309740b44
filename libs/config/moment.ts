// Points in a crawl's past, as `--since` and `--at` take them.
import * as z from 'zod';
import { UsageError } from '../base/index.ts';
import { parseDuration } from './values.ts';

/** A cursor is never below the clock in milliseconds, so a smaller number is a mistake: a year, or seconds. */
const CURSOR = /^(0|\d{13,15})$/;
const TIME_EXAMPLES = '2026-01-31, 2026-01-31T08:00Z, or 24h for a day ago';

/** After a change that was listed, or from a time in milliseconds on. */
export interface Since {
  readonly cursor?: number;
  readonly time?: number;
}

function timeIn(written: string): number | undefined {
  if (/^\d[\d.\s]*[a-z]/i.test(written)) return Date.now() - parseDuration(written);
  const text = written.length === 10 ? `${written}T00:00` : written.replace(' ', 'T');
  // ISO lets the seconds be left out.
  const whole = text.replace(/(T\d\d:\d\d)(?!:)/, '$1:00');
  return z.iso.datetime({ local: true, offset: true }).safeParse(whole).success ? Date.parse(whole) : undefined;
}

/** A time with no zone is local. */
export function parseTime(written: string): number {
  const time = timeIn(written);
  if (time !== undefined) return time;
  throw new UsageError(`${JSON.stringify(written)} is not a time. Write it like ${TIME_EXAMPLES}`);
}

export function parseSince(written: string): Since {
  if (CURSOR.test(written)) return { cursor: Number(written) };
  const time = timeIn(written);
  if (time !== undefined) return { time };
  throw new UsageError(`${JSON.stringify(written)} is not a cursor or a time. Write a time like ${TIME_EXAMPLES}`);
}
