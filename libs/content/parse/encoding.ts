// Which encoding a body is in, by the Encoding Standard and HTML's sniffing order.
// Decoding is @exodus/bytes's, since Node 20's TextDecoder is wrong for windows-1252, GBK, Big5 and EUC-KR.
import { getBOMEncoding, legacyHookDecode, normalizeEncoding } from '@exodus/bytes/encoding.js';
import { detectEncoding, passesAsUtf8 } from './detect.ts';
import { RAW_TEXT, traitsOf } from './elements.ts';
import { latin1Of } from './latin1.ts';
import { isHtml, mediaTypeOf, parseContentType } from './media-type.ts';
import { TagReader } from './tag-reader.ts';

export interface Encoding {
  /** The Encoding Standard's name, in lower case. */
  readonly charset: string;
  /** `meta` is any declaration in the body: a meta element, an XML declaration or `@charset`. */
  readonly source: 'bom' | 'header' | 'meta' | 'detected' | 'default';
  /** Set when UTF-8 was declared and the bytes are plainly something else. */
  readonly declared?: string;
}

export function sniffEncoding(body: Buffer, contentType: string | undefined): Encoding {
  const bom = getBOMEncoding(body);
  if (bom) return { charset: bom, source: 'bom' };
  const header = normalizeEncoding(parseContentType(contentType).label ?? '');
  if (header && (header !== 'utf-8' || passesAsUtf8(body))) return { charset: header, source: 'header' };

  const mediaType = mediaTypeOf(contentType, body);
  const meta = declaredInBody(body, mediaType);
  if (meta && (meta !== 'utf-8' || (!header && passesAsUtf8(body)))) {
    return { charset: meta, source: 'meta', ...(header && { declared: header }) };
  }

  const declared = header ?? meta;
  const detected = detectEncoding(body);
  if (detected) return { charset: detected, source: 'detected', ...(declared && { declared }) };
  return {
    charset: mediaType === 'text/html' || mediaType === 'text/plain' ? 'windows-1252' : 'utf-8',
    source: 'default',
  };
}

/** Bad bytes become U+FFFD. A byte order mark is dropped, and overrules `charset`. */
export function decodeText(body: Buffer, charset: string): string {
  return legacyHookDecode(body, charset);
}

/** How far browsers look for a declaration before they parse. */
const PRESCAN_BYTES = 1024;
const XML_DECLARATION = /^\s*<\?xml\s[^>]*?encoding\s*=\s*["']([^"'>]*)/;
const CSS_DECLARATION = /^@charset "([^"]*)";/;
const CHARSET_IN_CONTENT = /charset\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s;]*))/i;

function declaredInBody(body: Buffer, mediaType: string | null): string | undefined {
  const start = body.toString('latin1', 0, PRESCAN_BYTES);
  if (mediaType === 'text/css') return inBodyEncoding(CSS_DECLARATION.exec(start)?.[1]);
  const xml = inBodyEncoding(XML_DECLARATION.exec(start)?.[1]);
  if (!isHtml(mediaType) || (xml && mediaType !== 'text/html')) return xml;
  // A meta element counts wherever it stands; one in a script or a style only within the prescan.
  const meta = firstMeta(start, 'parse') ?? firstMeta(latin1Of(body), 'parse');
  return meta ?? firstMeta(start, 'prescan') ?? xml;
}

function firstMeta(html: string, pass: 'parse' | 'prescan'): string | undefined {
  const tags = new TagReader(html);
  for (let token = tags.next(); token !== 'done'; token = tags.next()) {
    if (token !== 'start') continue;
    const charset = tags.name === 'meta' ? metaEncoding(tags) : undefined;
    if (charset) return charset;
    if (pass === 'parse' && traitsOf(tags.name) & RAW_TEXT) tags.readRawText();
  }
  return undefined;
}

function metaEncoding(meta: TagReader): string | undefined {
  const charset = inBodyEncoding(meta.attribute('charset'));
  if (charset || meta.attribute('http-equiv')?.toLowerCase() !== 'content-type') return charset;
  const match = CHARSET_IN_CONTENT.exec(meta.attribute('content') ?? '');
  return inBodyEncoding(match?.[1] ?? match?.[2] ?? match?.[3]);
}

/** A declaration that could be read as ASCII is not in UTF-16, whatever it says. */
function inBodyEncoding(label: string | undefined): string | undefined {
  const charset = normalizeEncoding(label ?? '') ?? undefined;
  if (charset?.startsWith('utf-16')) return 'utf-8';
  return charset === 'x-user-defined' ? 'windows-1252' : charset;
}
