// The first rows of a seed list, from which its layout is worked out.
import { type Row, rowsOf } from './rows.ts';
import { parseSeed } from './seed.ts';

export const SAMPLE_ROWS = 200;

export interface SampleRow extends Row {
  readonly urlColumns: readonly number[];
}

/** The first rows as one delimiter splits them. A plain list has no delimiter. */
export interface Sample {
  readonly delimiter: string | undefined;
  readonly rows: readonly SampleRow[];
}

/** `company.url` is a heading of a flattened export, though it reads as a domain. */
const DOTTED_HEADING = /^[\w.]+\.(url|domain|homepage)$/i;
const MAY_HOLD_HOST = /[.:。]|localhost/i;

/** A URL with a letter that is not UTF-8 counts, so that its row is reported and never taken for the header. */
export function looksLikeUrl(text: string): boolean {
  if (!MAY_HOLD_HOST.test(text) || DOTTED_HEADING.test(text)) return false;
  const unwrapped = text.replace(/^\ufffd|\ufffd$/g, '');
  return 'url' in parseSeed(unwrapped.replaceAll('\ufffd', 'x'));
}

export const hasUrl = (row: SampleRow): boolean => row.urlColumns.length > 0;

export const filledCells = (row: Row): number => row.cells.filter(Boolean).length;

export function sampleOf(lines: readonly string[], from: number, delimiter: string | undefined): Sample {
  const rows: SampleRow[] = [];
  for (const row of rowsOf(lines, from, lines.length, delimiter)) {
    const urlColumns = row.cells.flatMap((cell, column) => (looksLikeUrl(cell) ? [column] : []));
    rows.push({ ...row, urlColumns });
    if (rows.length === SAMPLE_ROWS) break;
  }
  return { delimiter, rows };
}
