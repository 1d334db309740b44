import { decodeHTML, decodeHTMLAttribute } from 'entities/decode';
import type { Source } from '../parse/source.ts';

/** A page as a string to scan, and the way from a piece of that string to what it says. */
export type PageMarkup = Pick<Source, 'markup' | 'literal' | 'text' | 'attribute'>;

/** Markup in which only character references are left to decode. */
export class DecodedMarkup implements PageMarkup {
  readonly markup: string;

  constructor(html: string) {
    this.markup = html;
  }

  literal(piece: string): string {
    return piece;
  }

  text(piece: string): string {
    return piece.includes('&') ? decodeHTML(piece) : piece;
  }

  attribute(piece: string): string {
    return piece.includes('&') ? decodeHTMLAttribute(piece) : piece;
  }
}
