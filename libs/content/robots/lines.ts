import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding.js';

/** How much of a robots.txt is read. RFC 9309 asks for 500 KiB at least. */
export const MAX_ROBOTS_BYTES = 512 * 1024;

/** Each field, with the misspellings that sites are known to use. */
const SPELLINGS = {
  'user-agent': /^user[-_ ]?agents?/i,
  allow: /^allow/i,
  disallow: /^d[ie]s{1,2}-?al{1,2}[oa]w|^diasllow/i,
  'crawl-delay': /^crawl[-_ ]?delay/i,
  'content-signal': /^content-signal/i,
  sitemap: /^site-?map/i,
};
type Field = keyof typeof SPELLINGS;
const FIELDS = Object.keys(SPELLINGS) as Field[];

/** The lines that name a known field. A value has one character an octet, since a site's bytes may be anything. */
export function* robotsLines(body: Buffer): Iterable<{ readonly field: Field; readonly value: string }> {
  const head = body.subarray(0, MAX_ROBOTS_BYTES);
  const isUtf16 = getBOMEncoding(head)?.startsWith('utf-16');
  const lines = (isUtf16 ? Buffer.from(legacyHookDecode(head)) : head)
    .toString('latin1')
    .replace(/^\xef(\xbb\xbf?)?/, '')
    .replaceAll('\xc2\xa0', ' ')
    .split(/[\r\n]/);
  // Half of a rule would forbid or allow more than the whole.
  if (body.length > head.length) lines.pop();
  for (const written of lines) {
    const line = trim(written.replace(/#.*/s, ''));
    const field = FIELDS.find((name) => SPELLINGS[name].test(line));
    const value = field && valueIn(line.replace(SPELLINGS[field], ''));
    if (field && value !== undefined) yield { field, value };
  }
}

/** A forgotten colon is forgiven before a single word, which a sentence that starts with "Allow" is not. */
function valueIn(rest: string): string | undefined {
  return /^[ \t]*:[ \t]*(.*)$/s.exec(rest)?.[1] ?? /^[ \t]+([^ \t]+)$/.exec(rest)?.[1];
}

/** `String.trim` would take the octet A0 off the end of a UTF-8 character. */
const trim = (octets: string): string => octets.replace(/^[ \t\f\v]+|(?<![ \t\f\v])[ \t\f\v]+$/g, '');
