// Finds the column that holds a seed list's URLs.
import { UsageError } from '../base/index.ts';
import { isUndecodable, notUtf8Error } from '../base/text-file/index.ts';
import { isNamed, mentionsUrls } from './header.ts';
import type { Row } from './rows.ts';
import type { Sample } from './sample.ts';
import { quote } from './seed.ts';

const MAX_COLUMNS_NAMED = 30;

function describe(columns: readonly number[], header: Row | undefined): string {
  const labels = columns.slice(0, MAX_COLUMNS_NAMED).map((column) => {
    const heading = header?.cells[column];
    return heading ? `${column + 1} (${quote(heading)})` : `${column + 1}`;
  });
  return labels.join(', ');
}

const columnsWhere = (header: Row | undefined, passes: (heading: string) => boolean): number[] =>
  (header?.cells ?? []).flatMap((heading, column) => (passes(heading) ? [column] : []));

function urlsByColumn({ rows }: Sample, header: Row | undefined): Map<number, number> {
  const counts = new Map<number, number>();
  for (const row of rows) {
    if (header && row.start < header.end) continue;
    for (const column of row.urlColumns) counts.set(column, (counts.get(column) ?? 0) + 1);
  }
  return counts;
}

/** A column with some URLs counts if its heading says so, or if it has half as many as the fullest. */
export function onlyUrlColumn(sample: Sample, header: Row | undefined, file: string): number {
  const counts = urlsByColumn(sample, header);
  const headed = columnsWhere(header, mentionsUrls);
  const most = Math.max(...counts.values());
  const filled = [...counts]
    .filter(([column, count]) => count * 2 >= most || headed.includes(column))
    .map(([column]) => column)
    .sort((a, b) => a - b);
  const candidates = filled.length > 0 ? filled : headed;
  if (candidates.length <= 1) return candidates[0] ?? 0;
  throw new UsageError(
    `${file} has URLs in several columns: ${describe(candidates, header)}. Choose one with --seeds-column.`,
  );
}

/** `wanted` is a heading, or a number from 1. */
export function wantedColumn({ rows }: Sample, header: Row | undefined, wanted: string, file: string): number {
  const named = columnsWhere(header, (heading) => isNamed(heading, wanted));
  if (named.length > 1) {
    throw new UsageError(`${file} has that name twice: ${describe(named, header)}. Give --seeds-column a number.`);
  }
  const width = Math.max(1, ...rows.map((row) => row.cells.length));
  const columns = Array.from({ length: width }, (_, column) => column);
  const found = named[0] ?? columns.find((column) => String(column + 1) === wanted.trim());
  if (found !== undefined) return found;
  const headings = header ?? rows[0];
  if (headings?.cells.some(isUndecodable)) throw notUtf8Error(file, headings.start + 1);
  throw new UsageError(
    `${file} has no column ${quote(wanted)}. Give --seeds-column one of: ${describe(columns, header)}.`,
  );
}
