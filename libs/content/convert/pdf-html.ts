import { escapeUTF8 } from 'entities/escape';
import { BULLET, lengthOf, MAX_HEADING_LENGTH, type PdfBlock } from './pdf-blocks.ts';
import { type LinkArea, type PdfLine, type PdfSpan, UNSPACED } from './pdf-lines.ts';

/** Times the size of the body text. */
const HEADING_SIZE = 1.15;
const MONOSPACE_WIDTH = 0.6;
const MAX_INDENT = 80;

const anchor = (href: string, html: string): string => `<a href="${escapeUTF8(href)}">${html}</a>`;

/** The block's lines as one run of text, with the words that a line's end has split made whole. */
function joinedSpans({ lines }: PdfBlock): PdfSpan[] {
  const spans: PdfSpan[] = [];
  let before = '';
  for (const line of lines) {
    const last = spans.at(-1);
    if (last && /\p{L}[-\u00ad\u2010]$/u.test(before.slice(-3)) && /^\p{Ll}/u.test(line.text)) {
      spans[spans.length - 1] = { ...last, text: last.text.slice(0, -1) };
    } else if (last && !(UNSPACED.test(before.slice(-1)) && UNSPACED.test(line.text.slice(0, 1)))) {
      spans.push({ text: ' ' });
    }
    for (const span of line.spans) spans.push(span);
    before = line.text;
  }
  return spans;
}

function inlineHtml(spans: readonly PdfSpan[]): string {
  const runs: { html: string; href: string | undefined }[] = [];
  for (const [at, { text, script, href: own }] of spans.entries()) {
    const run = runs.at(-1);
    // A space belongs to a link only between two of its words.
    const goesOn = run?.href === spans[at + 1]?.href;
    const href = text.trim() ? own : (goesOn && run?.href) || undefined;
    const html = script ? `<${script}>${escapeUTF8(text)}</${script}>` : escapeUTF8(text);
    if (run && run.href === href) run.html += html;
    else runs.push({ html, href });
  }
  return runs.map(({ html, href }) => (href ? anchor(href, html) : html)).join('');
}

function listingHtml({ lines }: PdfBlock): string {
  const margin = lines.reduce((least, { start }) => Math.min(least, start), Number.POSITIVE_INFINITY);
  const indentOf = ({ start, size }: PdfLine): string =>
    ' '.repeat(Math.min(MAX_INDENT, Math.round((start - margin) / (size * MONOSPACE_WIDTH)) || 0));
  return `<pre>${lines.map((line) => indentOf(line) + escapeUTF8(line.text)).join('\n')}</pre>`;
}

/** The sizes that stand out from that of most of the text, largest first. */
function headingSizes(blocks: readonly PdfBlock[]): number[] {
  const lengths = new Map<number, number>();
  for (const block of blocks) lengths.set(block.size, (lengths.get(block.size) ?? 0) + lengthOf(block));
  const [bodySize] = [...lengths].reduce((most, entry) => (entry[1] > most[1] ? entry : most));
  return [...lengths.keys()].filter((size) => size >= bodySize * HEADING_SIZE).sort((a, b) => b - a);
}

/** A heading's id is the fragment at which PDF viewers open its page. */
export function htmlOfBlocks(blocks: readonly PdfBlock[]): string {
  const sizes = headingSizes(blocks);
  function htmlOf(block: PdfBlock): string {
    const level = Math.min(sizes.indexOf(block.size) + 1, 6);
    const html = inlineHtml(joinedSpans(block));
    if (level > 0 && lengthOf(block) <= MAX_HEADING_LENGTH) {
      return `<h${level} id="page=${block.page}">${html}</h${level}>`;
    }
    if (block.isMonospace) return listingHtml(block);
    return BULLET.test(html) ? `<ul><li>${html.replace(BULLET, '')}</li></ul>` : `<p>${html}</p>`;
  }
  return blocks.map(htmlOf).join('').replaceAll('</ul><ul>', '');
}

/** Every link once more with no text, for those that lie on a picture or in a listing. */
export const htmlOfLinks = (areas: readonly LinkArea[]): string =>
  [...new Set(areas.map(({ href }) => href))].map((href) => anchor(href, '')).join('');
