import { decodeHTML, decodeHTMLAttribute } from 'entities/decode';
import { decodeText, type Encoding } from './encoding.ts';
import { takeLatin1Of } from './latin1.ts';

/** Encodings in which every ASCII byte stands for itself. */
const ASCII_SAFE = /^(?:utf-8|windows-|iso-8859-|koi8-)/;

/** A page as a string to scan. Where the encoding allows, that is its bytes, and only the pieces wanted are decoded. */
export class Source {
  readonly markup: string;
  /** The encoding that pieces of `markup` are still in. */
  private readonly undecoded: string | undefined;

  constructor(body: Buffer, { charset, source }: Encoding) {
    this.undecoded = ASCII_SAFE.test(charset) ? charset : undefined;
    this.markup = this.undecoded ? takeLatin1Of(body).slice(source === 'bom' ? 3 : 0) : decodeText(body, charset);
  }

  /** A piece in which `&` means nothing, such as a style sheet. */
  literal(piece: string): string {
    if (!/[\0\x80-\xff]/.test(piece)) return piece;
    const clean = (text: string): string => text.replaceAll('\0', '\ufffd');
    if (this.undecoded === undefined) return clean(piece);
    // The space keeps the start of a piece from being taken for a byte order mark.
    return clean(decodeText(Buffer.from(` ${piece}`, 'latin1'), this.undecoded).slice(1));
  }

  text(piece: string): string {
    return piece !== '' && NEEDS_DECODING.test(piece) ? decodeHTML(this.literal(piece)) : piece;
  }

  attribute(piece: string): string {
    return NEEDS_DECODING.test(piece) ? decodeHTMLAttribute(this.literal(piece)) : piece;
  }
}

const NEEDS_DECODING = /[\0&\x80-\xff]/;

/** Collapses ASCII white space as `document.title` does, and cuts to `maxLength` without splitting a character. */
export function tidy(text: string, maxLength: number): string {
  if (text.length <= maxLength && !/[\t\n\f\r]|^ | $| {2}/.test(text)) return text;
  return collapseAsciiSpace(text)
    .replace(/^ /, '')
    .slice(0, maxLength)
    .replace(/ ?[\ud800-\udbff]?$/, '');
}

export function collapseAsciiSpace(text: string): string {
  return text.replace(/[\t\n\f\r ]+/g, ' ');
}

/** A copy that shares no memory with the page: V8 keeps a whole string alive for a slice of 13 characters or more. */
export function detach(text: string): string {
  return text.length < 13 ? text : [text[0], text.slice(1)].join('');
}
