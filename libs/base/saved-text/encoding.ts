import { createRequire } from 'node:module';
import { normalizeEncoding } from '@exodus/bytes/encoding.js';

const WESTERN = 'windows-1252';
const LATIN = /^(windows-125[024]|iso-8859-2)$/;
const SAMPLE_BYTES = 8192;

/** Which UTF-16 a file's first bytes are in, if any: by the BOM, or else by the zero half of ASCII characters. */
export function utf16Of(head: Buffer): 'utf-16le' | 'utf-16be' | undefined {
  if (head[0] === 0xff && head[1] === 0xfe) return 'utf-16le';
  if (head[0] === 0xfe && head[1] === 0xff) return 'utf-16be';
  const units = Math.min(head.length, 512) >> 1;
  let little = 0;
  let big = 0;
  for (let at = 0; at < units * 2; at += 2) {
    if (isAsciiText(head.readUInt16LE(at))) little++;
    if (isAsciiText(head.readUInt16BE(at))) big++;
  }
  if (Math.max(little, big) <= Math.max(units / 4, 4 * Math.min(little, big))) return undefined;
  return little > big ? 'utf-16le' : 'utf-16be';
}

const isAsciiText = (code: number): boolean => (code >= 0x20 && code < 0x7f) || code === 0x0a || code === 0x0d;

/** The likeliest code page of bytes that are not UTF-8. */
export function codePageOf(bytes: Buffer): string {
  // chardet is misled by the ASCII around the few words that tell.
  const words = bytes
    .toString('latin1')
    .split(/[^@-~\x80-\xff]+/)
    .filter((word) => /[\x80-\xff]/.test(word))
    .join(' ')
    .slice(0, SAMPLE_BYTES);
  const chardet: typeof import('chardet') = createRequire(import.meta.url)('chardet');
  const guesses = chardet.analyse(Buffer.from(words, 'latin1')).flatMap(({ name, confidence }) => {
    const encoding = normalizeEncoding(name);
    return encoding && !/^(utf|replacement)/.test(encoding) ? [{ encoding, confidence }] : [];
  });
  const nonAscii = words.replace(/[^\x80-\xff]/g, '').length;
  const isLatin = nonAscii < words.length * 0.4 || !/[\x80-\xff]{3}/.test(words);
  if (!isLatin) return guesses.find(({ encoding }) => !LATIN.test(encoding))?.encoding ?? WESTERN;
  // A few accented letters fit any Latin code page, so only a long sample may speak against the commonest.
  return (nonAscii >= 50 && guesses.find(({ encoding }) => LATIN.test(encoding))?.encoding) || WESTERN;
}
