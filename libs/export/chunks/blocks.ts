// The stretches of Markdown that a chunk should not divide, and how to divide one that is too long for any chunk.

/** A listing, a formula, a table or a single line. `head` and `foot` are what each part of it needs to stand alone. */
export interface MarkdownBlock {
  readonly head: readonly string[];
  readonly lines: readonly string[];
  readonly foot: readonly string[];
}

/** What quotes and list items put before a line. */
const CONTAINERS = /^(?:[ >]|[-+] |\d{1,9}[.)] )*/;
const FENCE = /^(?:`{3,}(?=[^`]*$)|\$\$$)/;
/** Where to cut a line, best first: after a sentence, and after a word. */
const BREAKS = [/^.*(?:[.!?] |[。！？])/s, /^.* /s];

const contentOf = (line = ''): string => line.replace(CONTAINERS, '');

/** The place of the first line from `start` on that passes, or else the count of lines. */
function findFrom(lines: readonly string[], start: number, passes: (line: string) => boolean): number {
  let at = start;
  while (at < lines.length && !passes(lines[at] as string)) at++;
  return at;
}

function blockAt(lines: readonly string[], start: number): MarkdownBlock {
  const content = contentOf(lines[start]);
  const [fence] = FENCE.exec(content) ?? [];
  const block = (headEnd: number, footStart: number, end: number): MarkdownBlock => ({
    head: lines.slice(start, headEnd),
    lines: lines.slice(headEnd, footStart),
    foot: lines.slice(footStart, end),
  });
  if (fence) {
    const close = findFrom(lines, start + 1, (line) => contentOf(line) === fence);
    return block(start + 1, close, close + 1);
  }
  if (content.startsWith('|') && /^\|[ :]*-/.test(contentOf(lines[start + 1]))) {
    const end = findFrom(lines, start + 2, (line) => !contentOf(line).startsWith('|'));
    return block(start + 2, end, end);
  }
  return block(start, start + 1, start + 1);
}

export function* blocksIn(lines: readonly string[]): Generator<MarkdownBlock> {
  for (let at = 0; at < lines.length; ) {
    const block = blockAt(lines, at);
    at += block.head.length + block.lines.length + block.foot.length;
    yield block;
  }
}

export const textOfBlock = ({ head, lines, foot }: MarkdownBlock): string => [...head, ...lines, ...foot].join('\n');

function* cutLine(line: string, size: number): Generator<string> {
  let start = 0;
  while (line.length - start > size) {
    // Neither half of a character, nor a backslash without what it escapes.
    const most = line.slice(start, start + size).replace(/[\ud800-\udbff\\]$/, '');
    const piece =
      BREAKS.map((pattern) => pattern.exec(most)?.[0] ?? '').find(({ length }) => length > size / 2) ?? most;
    yield piece;
    start += piece.length;
  }
  yield line.slice(start);
}

/** Joins pieces with line feeds into as few texts of at most `size` characters as their order allows. */
export function* packed(pieces: Iterable<string>, size: number): Generator<string> {
  let text: string | undefined;
  for (const piece of pieces) {
    if (text !== undefined && text.length + 1 + piece.length > size) {
      yield text;
      text = undefined;
    }
    text = text === undefined ? piece : `${text}\n${piece}`;
  }
  if (text !== undefined) yield text;
}

/** Parts of at most `size` characters. Each has the listing's fences or the table's header, where those leave room. */
export function partsOfBlock(block: MarkdownBlock, size: number): string[] {
  const whole = textOfBlock(block);
  if (whole.length <= size) return [whole];
  const room = size - textOfBlock({ ...block, lines: [''] }).length;
  if (room < size / 4) return partsOfBlock({ head: [], lines: whole.split('\n'), foot: [] }, size);
  // A row that would fit without the header is worth more whole.
  const limitOf = (line: string): number => (block.foot.length === 0 && line.length <= size ? size : room);
  const lines = block.lines.flatMap((line) => [...cutLine(line, limitOf(line))]);
  return [...packed(lines, room)].map((text) => (text.length > room ? text : textOfBlock({ ...block, lines: [text] })));
}
