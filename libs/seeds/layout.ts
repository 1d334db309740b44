import { UsageError } from '../base/index.ts';
import { plainCell, type Row, rowsOf } from './rows.ts';
import { parseSeed, quote } from './seed.ts';

export interface ListOptions {
  /** The file's name, for messages. */
  readonly name: string;
  /** `--seeds-column`: a header's name, or a number from 1. */
  readonly column?: string;
}

/** Where a file keeps its seeds. */
export interface Layout {
  /** None for a plain list. */
  readonly delimiter: string | undefined;
  readonly column: number;
  /** The index of the first line after the title and the header. */
  readonly start: number;
}

/** A row, with the columns in which it has a URL. */
type SampleRow = Row & { readonly urls: readonly number[] };

/** The first rows as one delimiter splits them. */
interface Sample {
  readonly delimiter: string | undefined;
  readonly rows: readonly SampleRow[];
}

const DELIMITERS = ['\t', ';', ',', '|'];
const SAMPLE_ROWS = 200;
const URL_WORD = '(ur[il]|link|(web ?)?site|web(seite)?|domain|home ?page|host|seed|address|网址|域名)(e?s)?';
const HAS_URL_WORD = new RegExp(`(^|[^a-z])${URL_WORD}([^a-z]|$)`, 'i');
const ONLY_URL_WORDS = new RegExp(
  `^"?(company|start|page|target)?([ _-]?${URL_WORD}){1,2}([ _-]?(name|list))?:?"?$`,
  'i',
);

/** Works out the layout from a file's first lines. */
export function layoutOf(lines: readonly string[], options: ListOptions): Layout {
  // Excel's own way to name the delimiter.
  const declared = /^"?sep=(.)"?\s*$/i.exec(lines[0] ?? '')?.[1];
  const from = declared ? 1 : 0;
  const tables = (declared ? [declared] : DELIMITERS)
    .filter((delimiter) => lines.some((line) => line.includes(delimiter)))
    .map((delimiter) => sampleOf(lines, from, delimiter))
    .filter((table) => declared || isTable(table, lines, options));
  const sample = tables.sort((a, b) => fit(b) - fit(a))[0] ?? sampleOf(lines, from, undefined);
  const header = headerOf(sample, options.column);
  const start = header?.end ?? from;
  const column =
    options.column === undefined
      ? guessColumn(sample, header, options.name)
      : findColumn(sample, header, options.column, options.name);
  return { delimiter: sample.delimiter, column, start };
}

function sampleOf(lines: readonly string[], from: number, delimiter: string | undefined): Sample {
  const rows: SampleRow[] = [];
  for (const row of rowsOf(lines, from, lines.length, delimiter)) {
    const urls = row.cells.flatMap((cell, column) => (isUrl(cell) ? [column] : []));
    if (rows.push({ ...row, urls }) === SAMPLE_ROWS) break;
  }
  return { delimiter, rows };
}

/** `company.url` is a heading of a flattened export, though it reads as a domain. */
const isUrl = (text: string): boolean =>
  /[.:。]|localhost/i.test(text) && !/^[\w.]+\.(url|domain|homepage)$/i.test(text) && 'url' in parseSeed(text);
const namesUrls = (cell: string): boolean => cell.length <= 40 && HAS_URL_WORD.test(cell.replace(/([a-z])U/, '$1 U'));
const widthOf = (row: Row): number => row.cells.filter(Boolean).length;
const isNamed = (cell: string, name: string | undefined): boolean =>
  cell.replace(/^"(.*)"$/, '$1').toLowerCase() === name?.trim().toLowerCase();
/** Whether a cell can only be a heading. `not a url` names URLs too, but is a bad row. */
const isSureHeading = (cell: string, column: string | undefined): boolean =>
  ONLY_URL_WORDS.test(cell) || isNamed(cell, column);

/** How well a delimiter splits the file: by the URLs that it sets apart, and then by the rows that it splits. */
const fit = ({ rows }: Sample): number =>
  rows.reduce((sum, row) => sum + (row.cells.length > 1 ? 1 + (row.urls.length > 0 ? SAMPLE_ROWS : 0) : 0), 0);

/** A URL may hold a comma, so being split by one does not make a table: something else has to say so. */
function isTable(sample: Sample, lines: readonly string[], { name, column }: ListOptions): boolean {
  const header = headerOf(sample, column);
  const isWide = header !== undefined && widthOf(header) > 1;
  if (isWide && header.cells.some((cell) => isSureHeading(cell, column))) return true;
  const withUrls = sample.rows.filter((row) => row.urls.length > 0);
  const split = withUrls.filter((row) => (column === undefined ? widthOf(row) : row.cells.length) > 1);
  if (split.length * 2 <= withUrls.length) return false;
  if (isWide || (column !== undefined && !header) || (/\.[ct]sv$/i.test(name) && !header)) return true;
  return split.some((row) => {
    const line = plainCell(lines[row.start] ?? '');
    return /["\s]/.test(line) || row.urls.some((at) => row.cells[at]?.includes('//') && at > 0) || !isUrl(line);
  });
}

/** The row that names the columns. Whatever is above it is a title. */
function headerOf({ rows, delimiter }: Sample, column: string | undefined): Row | undefined {
  const firstUrl = rows.findIndex((row) => row.urls.length > 0);
  const above = rows.slice(0, firstUrl < 0 ? undefined : firstUrl);
  // A first line that is merely bad is reported like any other.
  const lone = above.slice(0, 5).findLast((row) => row.cells.some((cell) => isSureHeading(cell, column)));
  if (!delimiter) return lone;
  // A title may itself hold a URL, such as that of the export's source, so the header may be above either of two.
  const [first, second] = rows.filter((row) => row.urls.length > 0);
  const heads = (row: Row, below: SampleRow | undefined): boolean =>
    widthOf(row) > 1 &&
    row.cells.some((cell, at) => (namesUrls(cell) || isNamed(cell, column)) && (!below || below.urls.includes(at)));
  const between = first && second ? rows.slice(firstUrl + 1, rows.indexOf(second)) : [];
  return (
    above.find((row) => heads(row, first)) ??
    between.find((row) => heads(row, second) && row.cells.some((cell) => isSureHeading(cell, column))) ??
    above.filter((row) => widthOf(row) > 1).sort((a, b) => widthOf(b) - widthOf(a) || b.start - a.start)[0] ??
    lone
  );
}

function guessColumn({ rows }: Sample, header: Row | undefined, name: string): number {
  const counts = new Map<number, number>();
  for (const row of rows.filter(({ start }) => start >= (header?.end ?? 0))) {
    for (const column of row.urls) counts.set(column, (counts.get(column) ?? 0) + 1);
  }
  const named = (header?.cells ?? []).flatMap((cell, column) => (namesUrls(cell) ? [column] : []));
  const most = Math.max(...counts.values());
  const filled = [...counts].filter(([column, count]) => count * 2 >= most || named.includes(column));
  const candidates = filled.length > 0 ? filled.map(([column]) => column).sort((a, b) => a - b) : named;
  if (candidates.length <= 1) return candidates[0] ?? 0;
  throw new UsageError(
    `${name} has URLs in several columns: ${describe(candidates, header)}. Choose one with --seeds-column.`,
  );
}

function findColumn({ rows }: Sample, header: Row | undefined, wanted: string, name: string): number {
  const width = Math.max(1, ...rows.map((row) => row.cells.length));
  const columns = Array.from({ length: width }, (_, column) => column);
  const named = columns.filter((column) => isNamed(header?.cells[column] ?? '\n', wanted));
  if (named.length > 1) {
    throw new UsageError(`${name} has that name twice: ${describe(named, header)}. Give --seeds-column a number.`);
  }
  const column = named[0] ?? columns.find((one) => String(one + 1) === wanted.trim());
  if (column !== undefined) return column;
  throw new UsageError(
    `${name} has no column ${quote(wanted)}. Give --seeds-column one of: ${describe(columns, header)}.`,
  );
}

const describe = (columns: readonly number[], header: Row | undefined): string =>
  columns
    .slice(0, 30)
    .map((column) => (header?.cells[column] ? `${column + 1} (${quote(header.cells[column])})` : column + 1))
    .join(', ');
