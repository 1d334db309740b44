// A PDF holds pieces of text at places. This joins them into lines, in the order in which the file draws them.
import type { TextContent, TextItem } from 'pdfjs-dist/types/src/display/api.js';

export interface LinkArea {
  readonly href: string;
  readonly rect: readonly [left: number, bottom: number, right: number, top: number];
}

export interface PdfSpan {
  readonly text: string;
  readonly href?: string;
  readonly script?: 'sup' | 'sub';
}

/** Places are measured along and across the direction of writing, so a rotated page reads as any other. */
export interface PdfLine {
  readonly spans: readonly PdfSpan[];
  readonly text: string;
  readonly start: number;
  readonly end: number;
  readonly baseline: number;
  readonly size: number;
  readonly isMonospace: boolean;
}

interface Piece extends Omit<PdfLine, 'spans'> {
  readonly item: TextItem;
}

// These are shares of the font's size.
const SAME_LINE = 0.6;
const WORD_GAP = 0.2;
const SCRIPT_SIZE = 0.9;
const SCRIPT_SHIFT = 0.1;

/** Scripts that put no space between words. */
export const UNSPACED = /[\u2e80-\u9fff\uff00-\uffef]/;
/** A run of white space, a character of a script that has no spaces, or a word. */
const WORDS = /\s+|[\u2e80-\u9fff\uff00-\uffef]|[^\s\u2e80-\u9fff\uff00-\uffef]+/g;

function pieceOf(item: TextItem, styles: TextContent['styles']): Piece {
  const [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0]: number[] = item.transform;
  const isVertical = item.dir === 'ttb';
  const angle = Math.atan2(b, a) - (isVertical ? Math.PI / 2 : 0);
  const start = x * Math.cos(angle) + y * Math.sin(angle);
  return {
    item,
    text: item.str,
    start,
    end: start + (isVertical ? item.height : item.width),
    baseline: y * Math.cos(angle) - x * Math.sin(angle),
    size: Math.hypot(c, d),
    // Chinese characters are of one width in every font.
    isMonospace: styles[item.fontName]?.fontFamily === 'monospace' && !UNSPACED.test(item.str),
  };
}

/** A piece does not say where each word lies, so its width is shared out evenly among its characters. */
function linkedSpans({ item, text, size }: Piece, areas: readonly LinkArea[]): PdfSpan[] {
  const [, , , , left = 0, baseline = 0]: number[] = item.transform;
  const y = baseline + size / 3;
  const near = areas.filter(({ rect: [, bottom, , top] }) => bottom <= y && y <= top);
  if (near.length === 0) return [{ text }];
  return [...text.matchAll(WORDS)].map(({ 0: word, index }) => {
    const x = left + (item.width * (index + word.length / 2)) / text.length;
    return { text: word, href: near.find(({ rect: [from, , to] }) => from <= x && x <= to)?.href };
  });
}

function scriptOf(piece: Piece, main: Piece): PdfSpan['script'] {
  const shift = (piece.baseline - main.baseline) / main.size;
  if (piece.size > main.size * SCRIPT_SIZE || Math.abs(shift) < SCRIPT_SHIFT || !piece.text.trim()) return undefined;
  return shift > 0 ? 'sup' : 'sub';
}

function lineOf(pieces: readonly Piece[], areas: readonly LinkArea[]): PdfLine {
  const inked = pieces.filter(({ text }) => text.trim());
  const main = inked.reduce((best, piece) => (piece.size > best.size ? piece : best));
  const spans: PdfSpan[] = [];
  let previous: Piece | undefined;
  for (const piece of pieces) {
    const gap = previous ? Math.max(piece.start - previous.end, previous.start - piece.end) : 0;
    if (gap > main.size * WORD_GAP && previous?.text.trim() && piece.text.trim()) spans.push({ text: ' ' });
    const script = scriptOf(piece, main);
    for (const span of linkedSpans(piece, areas)) spans.push({ ...span, script });
    previous = piece;
  }
  return {
    spans,
    text: spans.map(({ text }) => text).join(''),
    start: inked.reduce((least, { start }) => Math.min(least, start), Number.POSITIVE_INFINITY),
    end: inked.reduce((most, { end }) => Math.max(most, end), Number.NEGATIVE_INFINITY),
    baseline: main.baseline,
    size: main.size,
    isMonospace: inked.every(({ isMonospace }) => isMonospace),
  };
}

export function linesOf({ items, styles }: TextContent, areas: readonly LinkArea[]): PdfLine[] {
  const lines: Piece[][] = [];
  let largest: Piece | undefined;
  for (const item of items) {
    if (!('str' in item) || item.str === '') continue;
    const piece = pieceOf(item, styles);
    if (piece.text.trim()) {
      const drop = largest ? Math.abs(piece.baseline - largest.baseline) : 0;
      const startsLine = !largest || drop > Math.max(piece.size, largest.size) * SAME_LINE;
      if (startsLine) lines.push([]);
      if (startsLine || piece.size > (largest?.size ?? 0)) largest = piece;
    }
    lines.at(-1)?.push(piece);
  }
  return lines.map((pieces) => lineOf(pieces, areas));
}
