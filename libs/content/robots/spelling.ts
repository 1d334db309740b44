// Rules and URLs are compared in one spelling, in which an octet is written in only one way.

/** Characters whose escape means something else than they do, in a URL or in a rule. */
const DISTINCT_FROM_ESCAPE = '%/?#&=+;*$';

const escapeOctet = (code: number): string => `%${code.toString(16).toUpperCase().padStart(2, '0')}`;

/** Takes one character an octet, and gives printable ASCII. `*` and `$` are left to the caller. */
export const normaliseEscapes = (octets: string): string =>
  octets.replace(/%[\da-f]{2}|[^!-~]/gi, (found) => {
    if (found.length === 1) return escapeOctet(found.charCodeAt(0));
    const code = Number.parseInt(found.slice(1), 16);
    const character = String.fromCharCode(code);
    return code > 0x20 && code < 0x7f && !DISTINCT_FROM_ESCAPE.includes(character) ? character : escapeOctet(code);
  });

/** Within a query, `/` and `?` separate nothing and so equal their escapes (RFC 9309, 2.2.2). */
export function unescapeQuery(path: string): string {
  const start = path.indexOf('?');
  return start < 0 ? path : path.slice(0, start) + path.slice(start).replaceAll('%2F', '/').replaceAll('%3F', '?');
}
