import type { MarkdownHeading, MarkdownPage } from '../../content/article/index.ts';
import { blocksIn, packed, partsOfBlock } from './blocks.ts';

export interface MarkdownChunk {
  /** That of the nearest heading of its path that has one. */
  readonly anchor: string | null;
  /** The headings that it stands under, outermost first. */
  readonly headings: readonly string[];
  readonly text: string;
}

interface Section {
  readonly path: readonly MarkdownHeading[];
  readonly lines: readonly string[];
}

const isBlank = (line: string): boolean => /^[\s>]*$/.test(line);

function withoutBlankEdges(text: string): string {
  const lines = text.split('\n');
  const first = lines.findIndex((line) => !isBlank(line));
  const last = lines.findLastIndex((line) => !isBlank(line));
  return lines.slice(first, last + 1).join('\n');
}

/** A heading with nothing under it but a subheading goes with that one's section. */
function* sectionsOf({ markdown, headings }: Omit<MarkdownPage, 'lang'>): Generator<Section> {
  const lines = markdown.split('\n');
  let path: MarkdownHeading[] = [];
  let start = 0;
  for (const heading of headings) {
    const parent = path.at(-1);
    const opensParent =
      parent && parent.level < heading.level && lines.slice(parent.line + 1, heading.line).every(isBlank);
    if (!opensParent) {
      yield { path, lines: lines.slice(start, heading.line) };
      start = heading.line;
    }
    path = [...path.filter(({ level }) => level < heading.level), heading];
  }
  yield { path, lines: lines.slice(start) };
}

/** Every section starts a chunk, so an edit to one leaves the chunks of all others as they were. */
export function* cutMarkdown(page: Omit<MarkdownPage, 'lang'>, size: number): Generator<MarkdownChunk> {
  for (const { path, lines } of sectionsOf(page)) {
    const anchor = path.findLast((heading) => heading.anchor)?.anchor ?? null;
    const headings = path.map(({ text }) => text);
    const parts = [...blocksIn(lines)].flatMap((block) => partsOfBlock(block, size));
    for (const text of [...packed(parts, size)].map(withoutBlankEdges)) if (text) yield { anchor, headings, text };
  }
}
