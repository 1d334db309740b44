// What the bytes themselves say of their encoding.
import { isAscii, isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import { normalizeEncoding } from '@exodus/bytes/encoding.js';

const STRAY_BYTES = 3;

/** True unless the bytes are plainly something else: stray bytes and a cut-off last character pass. */
export function passesAsUtf8(body: Buffer): boolean {
  if (isUtf8(body)) return true;
  const { good, bad, goodRuns } = countUtf8(body);
  // Legacy text makes a good character by chance for every two or more bad ones, but seldom a whole run of them.
  return bad * 2 <= good || (goodRuns > 0 && bad <= good + STRAY_BYTES);
}

/** 0 for a byte that cannot start a UTF-8 character. */
function trailingBytesAfter(lead: number): number {
  if (lead < 0xc2 || lead > 0xf4) return 0;
  if (lead < 0xe0) return 1;
  return lead < 0xf0 ? 2 : 3;
}

/** Counts non-ASCII characters, and the runs of them that have no bad one. */
function countUtf8(body: Buffer): { good: number; bad: number; goodRuns: number } {
  const counts = { good: 0, bad: 0, goodRuns: 0 };
  let badBeforeRun = 0;
  for (let at = 0; at < body.length; at++) {
    const lead = body[at] as number;
    if (lead < 0x80) {
      badBeforeRun = counts.bad;
      continue;
    }
    const trail = trailingBytesAfter(lead);
    let found = 0;
    while (found < trail && ((body[at + found + 1] ?? 0) & 0xc0) === 0x80) found++;
    at += found;
    if (trail > 0 && found === trail) counts.good++;
    else if (trail === 0 || at < body.length - 1) counts.bad++;
    if (counts.bad === badBeforeRun && (body[at + 1] ?? 0) < 0x80) counts.goodRuns++;
  }
  return counts;
}

let chardet: typeof import('chardet') | undefined;

/** Undefined for plain ASCII, which says nothing. */
export function detectEncoding(body: Buffer): string | undefined {
  if (isAscii(body)) return body.includes('\x1b$B') || body.includes('\x1b$@') ? 'iso-2022-jp' : undefined;
  if (passesAsUtf8(body)) return 'utf-8';
  chardet ??= createRequire(import.meta.url)('chardet') as typeof import('chardet');
  const text = body.toString('latin1');
  const words = sample(text, WORDS);
  const isLatin = looksLatin(words);
  // A few accented words do not tell Latin languages apart; the plain words around them help.
  const evidence = isLatin ? words + sample(text, PHRASES) : words;
  // chardet does not weigh a multi-byte encoding on ten characters or fewer, so a short sample is repeated.
  const guesses = chardet.analyse(Buffer.from(evidence.repeat(Math.ceil(128 / evidence.length)), 'latin1'));
  for (const { name, confidence } of guesses) {
    const charset = normalizeEncoding(name);
    if (!charset || charset.startsWith('utf-') || confidence === 0) continue;
    // The two decode alike, and browsers write a detected page's queries in GBK.
    if (LATIN.has(charset) === isLatin) return charset === 'gb18030' ? 'gbk' : charset;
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

const WORDS = /[0-9@-\xff]{1,2048}/g;
const PHRASES = /[^<>.]{1,120}/g;

/** The first pieces that hold non-ASCII bytes. */
function sample(text: string, pieces: RegExp): string {
  let taken = ' ';
  for (const [piece] of text.matchAll(pieces)) {
    if (/[\x80-\xff]/.test(piece)) taken += `${piece} `;
    if (taken.length >= SAMPLE_BYTES) break;
  }
  return taken;
}
