// What the bytes themselves say of their encoding.
import { isAscii, isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import { normalizeEncoding } from '@exodus/bytes/encoding.js';

/** Bad bytes may outnumber good characters by this many. Legacy text has two or more bad for each that looks good. */
const STRAY_BYTES = 3;

/** True unless the bytes are plainly something else: stray bytes and a cut-off last character pass. */
export function passesAsUtf8(body: Buffer): boolean {
  if (isUtf8(body)) return true;
  const { good, bad } = countUtf8(body);
  return bad === 0 || (good > 0 && bad <= good + STRAY_BYTES);
}

function countUtf8(body: Buffer): { good: number; bad: number } {
  let good = 0;
  let bad = 0;
  for (let at = 0; at < body.length; at++) {
    const lead = body[at] as number;
    if (lead < 0x80) continue;
    const trail = lead < 0xc2 || lead > 0xf4 ? 0 : lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
    let found = 0;
    while (found < trail && ((body[at + found + 1] ?? 0) & 0xc0) === 0x80) found++;
    at += found;
    if (trail > 0 && found === trail) good++;
    else if (trail === 0 || at < body.length - 1) bad++;
  }
  return { good, bad };
}

let chardet: typeof import('chardet') | undefined;

/** Undefined for plain ASCII, which says nothing. */
export function detectEncoding(body: Buffer): string | undefined {
  if (isAscii(body)) return body.includes('\x1b$B') || body.includes('\x1b$@') ? 'iso-2022-jp' : undefined;
  if (passesAsUtf8(body)) return 'utf-8';
  chardet ??= createRequire(import.meta.url)('chardet') as typeof import('chardet');
  const text = body.toString('latin1');
  const words = sample(text, 0);
  const isLatin = looksLatin(words);
  // A few accented words do not tell Latin languages apart; the plain words around them do.
  const guesses = chardet.analyse(Buffer.from(isLatin ? sample(text, 80) : words, 'latin1'));
  for (const { name, confidence } of guesses) {
    const charset = normalizeEncoding(name);
    if (!charset || charset.startsWith('utf-') || confidence === 0) continue;
    if (LATIN.has(charset) === isLatin) return charset;
  }
  return 'windows-1252';
}

const LATIN = new Set(['windows-1250', 'windows-1252', 'windows-1254', 'windows-1257', 'windows-1258', 'iso-8859-2']);

/** Latin scripts have a non-ASCII letter here and there; other scripts have them in runs. */
function looksLatin(words: string): boolean {
  const inRuns = words.match(/[\x80-\x9f\xa1-\xff]{3,}|(?:[\x81-\xfe][@-~]){3,}/g)?.join('').length ?? 0;
  return inRuns * 3 < (words.match(/[\x80-\xff]/g)?.length ?? 0);
}

/** chardet takes half a millisecond a kilobyte, and markup misleads it. */
const SAMPLE_BYTES = 2048;

/** The words that hold non-ASCII bytes, each with up to `context` bytes of the text on either side. */
function sample(text: string, context: number): string {
  const nonAscii = /[\x80-\xff]/g;
  const belongs = (at: number, distance: number): boolean =>
    (distance < context ? /[^<>]/ : /[0-9@-\xff]/).test(text[at] ?? '<');
  let words = ' ';
  for (let taken = 0; words.length < SAMPLE_BYTES && nonAscii.test(text); nonAscii.lastIndex = taken) {
    const found = nonAscii.lastIndex - 1;
    let start = found;
    while (start > taken && found - start < context + 32 && belongs(start - 1, found - start)) start--;
    taken = found + 1;
    while (taken - found < SAMPLE_BYTES && belongs(taken, taken - found)) taken++;
    words += `${text.slice(start, taken)} `;
  }
  return words;
}
