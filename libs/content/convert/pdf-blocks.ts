// Joins a PDF page's lines into paragraphs and listings.
import type { PdfLine } from './pdf-lines.ts';

export interface PdfBlock {
  readonly lines: PdfLine[];
  readonly page: number;
  /** The font's, to half a point. */
  readonly size: number;
  readonly isMonospace: boolean;
}

export const BULLET = /^\s*[•◦▪▫‣●■\uf0b7]\s*/;
/** Longer text is a paragraph, whatever its size. */
export const MAX_HEADING_LENGTH = 200;

/** Times the page's usual distance between lines. */
const PARAGRAPH_GAP = 1.2;
// These are multiples of the font's size.
const MAX_LEADING = 2.5;
const MAX_RAGGED_EDGE = 10;

const sizeOf = ({ size }: PdfLine): number => Math.round(size * 2) / 2;

export const lengthOf = ({ lines }: PdfBlock): number => lines.reduce((sum, { text }) => sum + text.length, 0);

/** The lower quartile, since on a page of short paragraphs most distances are those between paragraphs. */
function usualLeading(lines: readonly PdfLine[]): number {
  const leadings = lines
    .map((line, at) => ((lines[at - 1]?.baseline ?? line.baseline) - line.baseline) / line.size)
    .filter((leading) => leading >= 1 && leading <= MAX_LEADING)
    .sort((a, b) => a - b);
  return leadings[Math.floor(leadings.length / 4)] ?? 1;
}

function continues(block: PdfBlock, line: PdfLine, leading: number): boolean {
  const last = block.lines.at(-1) as PdfLine;
  const drop = (last.baseline - line.baseline) / line.size;
  if (block.size !== sizeOf(line) || block.isMonospace !== line.isMonospace || drop <= 0) return false;
  if (block.isMonospace) return drop <= MAX_LEADING;
  const edge = Math.max(line.end, block.lines.at(-2)?.end ?? line.end);
  const endedEarly = edge - last.end > line.size * MAX_RAGGED_EDGE;
  return drop <= leading * PARAGRAPH_GAP && !endedEarly && !BULLET.test(line.text);
}

export function blocksOf(lines: readonly PdfLine[], page: number): PdfBlock[] {
  const leading = usualLeading(lines);
  const blocks: PdfBlock[] = [];
  for (const line of lines) {
    const block = blocks.at(-1);
    if (block && continues(block, line, leading)) block.lines.push(line);
    else blocks.push({ lines: [line], page, size: sizeOf(line), isMonospace: line.isMonospace });
  }
  return blocks;
}

/** The first of a page's largest blocks, or that block's first line if it is too long for a title. */
export function titleIn(blocks: readonly PdfBlock[]): string {
  const largest = blocks.reduce((best, block) => (block.size > best.size ? block : best));
  const lines = lengthOf(largest) > MAX_HEADING_LENGTH ? largest.lines.slice(0, 1) : largest.lines;
  return lines.map(({ text }) => text).join(' ');
}
