import { type Options, stringify } from 'csv-stringify/sync';
import type { Chunks } from './job.ts';
import { jsonOf } from './jsonl.ts';

const ROWS_AT_ONCE = 64;
const CONTROLS = /[^\P{Cc}\t\n]/gu;
const NEGATIVE_NUMBER = /^-\d+(?:\.\d+)?$/;

const CELLS: Options = {
  escape_formulas: true,
  // Where a spreadsheet splits at semicolons or tabs too, what follows one could start a formula.
  quoted_match: /[;\t]/,
  cast: {
    boolean: String,
    number: (value) => ({ value: String(value), escape_formulas: false }),
    object: jsonOf,
    string: (value) => (NEGATIVE_NUMBER.test(value) ? { value, escape_formulas: false } : value.replace(CONTROLS, '')),
  },
};

/** CSV in which no cell is a formula. The byte order mark makes Excel read it as UTF-8. */
export async function* spreadsheet(header: readonly string[], rows: AsyncIterable<unknown[]>): Chunks {
  yield `\ufeff${stringify([header], CELLS)}`;
  const batch: unknown[][] = [];
  for await (const row of rows) {
    batch.push(row);
    if (batch.length === ROWS_AT_ONCE) yield stringify(batch.splice(0), CELLS);
  }
  yield stringify(batch, CELLS);
}
