// Content-Type by the Fetch and MIME Sniffing standards.
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding.js';

export const XHTML = 'application/xhtml+xml';

export interface ContentType {
  readonly essence: string | undefined;
  /** As the server spelt it, which may name no encoding. */
  readonly label: string | undefined;
}

const ESSENCE = /^\s*([\w!#$%&'*+.^`|~-]+\/[\w!#$%&'*+.^`|~-]+)(?:[\s;]|$)/;
const CHARSET = /(?:^|[\s;])charset\s*=[\s"']*([^\s"';]+)/i;
const MEANINGLESS = new Set(['*/*', 'unknown/unknown', 'application/unknown']);

/** A page's header is asked about several times, and the next page's is mostly the same. */
let last: { readonly header?: string; readonly type: ContentType } = { type: readContentType(undefined) };

export function parseContentType(header: string | undefined): ContentType {
  if (header !== last.header) last = { header, type: readContentType(header) };
  return last.type;
}

/** Of repeated headers joined by commas the last counts, and it keeps the charset of an earlier one of its type. */
function readContentType(header: string | undefined): ContentType {
  let essence: string | undefined;
  let label: string | undefined;
  for (const value of header?.replace(/"[^"]*"/g, (quoted) => quoted.replace(/[,;]/g, '_')).split(',') ?? []) {
    const type = ESSENCE.exec(value)?.[1]?.toLowerCase();
    if (type !== undefined && !MEANINGLESS.has(type)) {
      if (type !== essence) label = undefined;
      essence = type;
    }
    label = CHARSET.exec(value)?.[1] ?? label;
  }
  return { essence, label };
}

/** The lower-case type without parameters, sniffed if the header gives none. Null when the body is empty as well. */
export function mediaTypeOf(contentType: string | undefined, body: Buffer): string | null {
  const type = parseContentType(contentType).essence ?? (body.length > 0 ? sniffMediaType(body) : null);
  return (type === 'application/xml' || type === 'text/xml') && hasXhtmlRoot(body) ? XHTML : type;
}

/** A browser shows any XML as a page if its root is XHTML's. */
function hasXhtmlRoot(body: Buffer): boolean {
  const [root = ''] = /<[a-z][^>]*/i.exec(body.toString('latin1', 0, SNIFFED_BYTES).replace(/<!--.*?-->/gs, '')) ?? [];
  return /^<html\s/.test(root) && root.includes('http://www.w3.org/1999/xhtml');
}

export function isHtml(mediaType: string | null): boolean {
  return mediaType === 'text/html' || mediaType === XHTML;
}

/** How much of a body the standard looks at. */
const SNIFFED_BYTES = 1445;

const HTML_START =
  /^\s*<(?:!--|(?:!doctype\s+html|html|head|body|title|meta|link|base|script|style|frameset|iframe|table|div|font|h1|br|a|b|p)[\s/>])/i;

const SIGNATURES: readonly (readonly [RegExp, string])[] = [
  [HTML_START, 'text/html'],
  [/^\s*<\?xml[^>]*>\s*<(?:!doctype\s+)?html[\s>]/i, XHTML],
  [/^\s*<\?xml/, 'text/xml'],
  [/^%PDF-/, 'application/pdf'],
  [/^%!PS-Adobe-/, 'application/postscript'],
  [/^GIF8[79]a/, 'image/gif'],
  [/^\x89PNG\r\n/, 'image/png'],
  [/^\xff\xd8\xff/, 'image/jpeg'],
  [/^RIFF.{4}WEBPVP/s, 'image/webp'],
  [/^.{4}ftyp(?:mp4|isom)/s, 'video/mp4'],
  [/^OggS\0/, 'application/ogg'],
];

const BINARY_PREFIXES = [
  ['\x1f\x8b\x08', 'application/x-gzip'],
  ['PK\x03\x04', 'application/zip'],
  ['\x00\x00\x01\x00', 'image/x-icon'],
] as const;

function sniffMediaType(body: Buffer): string {
  const bytes = body.subarray(0, SNIFFED_BYTES);
  const hasBom = getBOMEncoding(bytes) !== null;
  const start = hasBom ? legacyHookDecode(bytes) : bytes.toString('latin1');
  return (
    SIGNATURES.find(([pattern]) => pattern.test(start))?.[1] ??
    BINARY_PREFIXES.find(([prefix]) => start.startsWith(prefix))?.[1] ??
    (!hasBom && bytes.some(isBinary) ? 'application/octet-stream' : 'text/plain')
  );
}

function isBinary(byte: number): boolean {
  return byte < 0x20 && !'\t\n\f\r\x1b'.includes(String.fromCharCode(byte));
}
