// A field's `type`. A value is read only where it can mean one thing.
import type { FieldType } from '../../../config/index.ts';
import { readDate } from './date.ts';
import { readNumber } from './number.ts';
import { plainText, type Reading, UNREADABLE } from './reading.ts';

export { readJson } from './json.ts';
export type { Reading } from './reading.ts';

/** A longer text is prose, and no number or date. */
const MAX_LENGTH = 200;

const YES = /^(true|yes|y|on|1|ja|oui|s[ií]|sim|да|是|はい|[✓✔]|in ?stock|available)$/;
const NO = /^(false|no|n|off|0|nein|nee|non|não|нет|否|いいえ|[✗✘]|out ?of ?stock|sold ?out|unavailable)$/;

function readBoolean(given: string | number): Reading<boolean> {
  const word = plainText(String(given))
    .toLowerCase()
    .replace(/^https?:\/\/schema\.org\/|[.!]$/g, '');
  if (YES.test(word)) return { value: true };
  return NO.test(word) ? { value: false } : UNREADABLE;
}

/** Reads a page's text, or a value from its JSON, as a number, boolean or date. */
export function readAs(type: Exclude<FieldType, 'json'>, given: unknown, locale: string | undefined): Reading {
  if (typeof given === 'boolean' && type === 'boolean') return { value: given };
  const isShortText = typeof given === 'string' && given.length <= MAX_LENGTH;
  if (!isShortText && typeof given !== 'number') return UNREADABLE;
  if (type === 'boolean') return readBoolean(given);
  return type === 'date' ? readDate(given, locale) : readNumber(given, locale, type === 'integer');
}
