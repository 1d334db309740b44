import { UsageError } from '../base/index.ts';
import { decodeTextStream, isUndecodable, NOT_UTF8 } from '../base/text-file/index.ts';
import { type Layout, type ListOptions, layoutOf } from './layout.ts';
import { MAX_ROW_LINES, type Row, rowsOf } from './rows.ts';
import { parseSeed, quote, type Seed, type SeedProblem, withoutPassword } from './seed.ts';

/** A row of a seed list: the number of its first line, its URL as typed (less any password), and what that gives. */
export type SeedRow = { readonly line: number; readonly typed: string } & (Seed | SeedProblem);

/** Lines are gathered so that the first batch shows the layout, and so that a row can look ahead. */
const BATCH_LINES = 2000;
const MAX_LINE_LENGTH = 256 * 1024;
/** How much of a file's start is looked at to tell whether it is text. */
const HEAD_LENGTH = 4096;
const CONTROL = /[^\P{Cc}\s]/gu;

/**
 * Streams the rows of a plain list or of a spreadsheet's CSV, without its title, header, comments and empty rows.
 * A UsageError, for a file that is not text or whose column is in doubt, comes before the first row.
 */
export async function* readSeedList(input: AsyncIterable<Buffer>, options: ListOptions): AsyncIterable<SeedRow> {
  let layout: Layout | undefined;
  let lines: string[] = [];
  let linesBefore = 0;
  for await (const { more, isLast } of linesOf(input, options.name)) {
    lines = lines.concat(more);
    if (!isLast && lines.length < BATCH_LINES) continue;
    layout ??= layoutOf(lines.slice(0, BATCH_LINES), options);
    let done = isLast ? lines.length : lines.length - MAX_ROW_LINES;
    for (const row of rowsOf(lines, Math.max(0, layout.start - linesBefore), done, layout.delimiter)) {
      done = Math.max(done, row.end);
      yield seedRowOf(row, layout, linesBefore + row.start + 1);
    }
    lines = lines.slice(done);
    linesBefore += done;
  }
}

function seedRowOf({ cells }: Row, { column }: Layout, line: number): SeedRow {
  const typed = cells[column] ?? '';
  if (!typed) return { line, typed, problem: `Column ${column + 1} is empty: give it a URL, or remove the row.` };
  if (isUndecodable(typed)) {
    const shown = withoutPassword(typed);
    return { line, typed: shown, problem: `${quote(shown)}: ${NOT_UTF8}.` };
  }
  const seed = parseSeed(typed);
  return { line, typed: 'url' in seed ? typed : withoutPassword(typed), ...seed };
}

async function* linesOf(
  input: AsyncIterable<Buffer>,
  name: string,
): AsyncIterable<{ more: readonly string[]; isLast: boolean }> {
  let rest: string | undefined;
  for await (const text of decodeTextStream(input)) {
    if (rest === undefined && text === '') continue;
    if (rest === undefined) refuseBinary(text.slice(0, HEAD_LENGTH), name);
    const more = text.split('\n');
    more[0] = (rest ?? '').slice(0, MAX_LINE_LENGTH) + more[0];
    rest = more.pop();
    yield { more, isLast: false };
  }
  yield { more: [rest ?? ''], isLast: true };
}

function refuseBinary(head: string, name: string): void {
  if (head.startsWith('PK\x03\x04') || (/\.(xlsx?|ods|numbers)$/i.test(name) && head.includes('\0'))) {
    throw new UsageError(`${name} is a workbook or an archive, not text: save the sheet as CSV, and give that file.`);
  }
  const controls = head.match(CONTROL)?.length ?? 0;
  if (/^(%PDF-|\{\\rtf)/.test(head) || controls > 2 + head.length / 50) {
    const line = head.slice(0, Math.max(0, head.search(CONTROL))).split('\n').length;
    const fix = 'Save it as UTF-8, with a URL on each line or as CSV';
    throw new UsageError(`${name}, line ${line}: this is not plain text. ${fix}.`);
  }
}
