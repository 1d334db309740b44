// Rows are split by hand: after one unclosed quote, csv-parse loses the rest of a file, where a seed list must go on.

export interface Row {
  /** The indexes of its first line, and of the line after its last. */
  readonly start: number;
  readonly end: number;
  readonly cells: readonly string[];
}

/** The most lines that a quoted cell may span. */
export const MAX_ROW_LINES = 200;

/** Markdown's fences count as comments. A spreadsheet's `#` heading, `#1` and `#N/A` do not. */
const COMMENT = /^\s*(```|#(?!\d*[,;|]|\d*\t\S|N\/A|[A-Z]+[!?][,;\t|])|\/\/(\s|$|https?:))/;

/** The rows that start within `lines[from..to)`, but for comments and empty rows. A plain list has no delimiter. */
export function* rowsOf(lines: readonly string[], from: number, to: number, delimiter?: string): Iterable<Row> {
  for (let start = from; start < to; ) {
    const line = lines[start] ?? '';
    const row = COMMENT.test(line) ? { start, end: start + 1, cells: [] } : rowAt(lines, start, delimiter);
    if (row.cells.some(Boolean)) yield row;
    start = row.end;
  }
}

function rowAt(lines: readonly string[], start: number, delimiter: string | undefined): Row {
  let text = lines[start] ?? '';
  if (!delimiter) return { start, end: start + 1, cells: [plainCell(text)] };
  for (let end = start + 1; ; end++) {
    const cells = cellsOf(text, delimiter);
    if (typeof cells !== 'string') return { start, end, cells };
    if (cells === 'stray-quote' || end >= Math.min(lines.length, start + MAX_ROW_LINES)) break;
    text += `\n${lines[end]}`;
  }
  // A stray quote spoils no more than its own line.
  return { start, end: start + 1, cells: (lines[start] ?? '').split(delimiter).map((cell) => cell.trim()) };
}

/** A line without its bullet, its comment and the empty cells around it. */
export const plainCell = (line: string): string =>
  line
    .replace(/\s#.*/s, '')
    .trim()
    .replace(/^([-*•]|\d+[.)])\s+|^""$|^[,;]+|(?<![,;])[,;]+$/g, '');

function cellsOf(text: string, delimiter: string): string[] | 'unclosed-quote' | 'stray-quote' {
  const cells: string[] = [];
  for (let at = 0; at <= text.length; ) {
    while (text[at] === ' ') at++;
    const isQuoted = text[at] === '"';
    const close = isQuoted ? closingQuote(text, at) : at;
    if (close < 0) return 'unclosed-quote';
    const next = text.indexOf(delimiter, close);
    const end = next < 0 ? text.length : next;
    if (isQuoted && text.slice(close + 1, end).trim()) {
      if (text.includes('\n')) return 'stray-quote';
      cells.push(text.slice(at, end).trim());
    } else {
      cells.push((isQuoted ? text.slice(at + 1, close).replaceAll('""', '"') : text.slice(at, end)).trim());
    }
    at = end + 1;
  }
  return cells;
}

function closingQuote(text: string, opening: number): number {
  let at = text.indexOf('"', opening + 1);
  while (at >= 0 && text[at + 1] === '"') at = text.indexOf('"', at + 2);
  return at;
}
