import { getBOMEncoding, normalizeEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { isAbsolute } from './entry.ts';
import { gunzippedStart, isGzip } from './gzip.ts';

const HEAD_BYTES = 8192;
const ROOT_OR_PAGE = /<(?:[\w.-]+:)?(urlset|sitemapindex|rss|feed|rdf|html|head|body|svg|!doctype\s+html)[\s>]/i;

const startOf = (body: Buffer): Buffer => (isGzip(body) ? gunzippedStart(body, HEAD_BYTES) : body);
const headOf = (bytes: Buffer): string => decoderFor(bytes).decode(bytes.subarray(0, HEAD_BYTES));

/** Whether a body is an XML sitemap or an index of them. Unlike a feed or a list, that can be meant as nothing else. */
export const isUrlSet = (body: Buffer): boolean =>
  ['urlset', 'sitemapindex'].includes(sitemapRootOf(headOf(startOf(body))) ?? '');

/** Whether a response is a sitemap or a feed, by its first bytes: servers give them every media type. */
export function isSitemap(body: Buffer, url: string, mediaType: string | null): boolean {
  const bytes = startOf(body);
  const head = headOf(bytes);
  if (sitemapRootOf(head)) return true;
  if (/html|json|script|css|csv/.test(mediaType ?? '') && !/sitemap/i.test(url)) return false;
  const lines = head.split(/[\r\n]/);
  if (bytes.length > HEAD_BYTES || (isGzip(body) && body.length > HEAD_BYTES)) lines.pop();
  const filled = lines.map((line) => line.trim()).filter((line) => line && !line.startsWith('#'));
  return filled.length > 0 && filled.every((line) => isAbsolute(line) && !/[\s<>]/.test(line));
}

/** Whether a sitemap that starts so is markup. Junk, such as a script's warning, may come before the first tag. */
export const isXml = (head: string): boolean => !isAbsolute(head) && /<[a-z?!]/i.test(head);

/** A decoder for the encoding that the byte order mark or XML declares, or else for UTF-8. */
export function decoderFor(head: Buffer): InstanceType<typeof TextDecoder> {
  return new TextDecoder(getBOMEncoding(head) ?? xmlEncodingOf(head.toString('latin1', 0, 1024)));
}

/** By appendix F of XML 1.0: how the opening `<` is written, and then the declaration. */
function xmlEncodingOf(start: string): string {
  if (start.startsWith('<\0')) return 'utf-16le';
  if (start.startsWith('\0<')) return 'utf-16be';
  const declared = normalizeEncoding(/<\?xml[^>]*encoding\s*=\s*["']([^"']+)/i.exec(start)?.[1] ?? 'utf-8');
  // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
  return declared && !/^(utf-16|replacement)/.test(declared) ? declared : 'utf-8';
}

function sitemapRootOf(head: string): string | undefined {
  const markup = head.replace(/<!--.*?(-->|$)/gs, '');
  const found = ROOT_OR_PAGE.exec(markup);
  const root = found?.[1]?.toLowerCase() ?? '';
  // PHP wraps its warnings in these tags. After any other, or in a text, the root is only being quoted.
  const before = markup.slice(0, found?.index);
  if (/<(?!(br|b|font)\b)[a-z]/i.test(before) || /^\s*[[{]|```/.test(before)) return undefined;
  const isKnown =
    ['urlset', 'sitemapindex', 'rss', 'feed'].includes(root) || (root === 'rdf' && /purl\.org\/rss\/1/.test(head));
  return isKnown ? root : undefined;
}
