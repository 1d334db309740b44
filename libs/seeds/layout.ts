// Works out where a file keeps its seeds, in three steps: the delimiter, the header, the column.
import { onlyUrlColumn, wantedColumn } from './column.ts';
import { findHeader, hasSureHeading } from './header.ts';
import { plainCell } from './rows.ts';
import { filledCells, hasUrl, looksLikeUrl, SAMPLE_ROWS, type Sample, type SampleRow, sampleOf } from './sample.ts';

export interface ListOptions {
  /** The file's name, for messages. */
  readonly name: string;
  /** `--seeds-column`: a header's name, or a number from 1. */
  readonly column?: string;
}

export interface Layout {
  /** None for a plain list. */
  readonly delimiter: string | undefined;
  readonly column: number;
  /** The index of the first line after the title and the header. */
  readonly start: number;
}

const DELIMITERS = ['\t', ';', ',', '|'];
/** Excel's own way to name the delimiter, on the first line. */
const DECLARED_DELIMITER = /^"?sep=(.)"?\s*$/i;

/** `lines` are the file's first. */
export function layoutOf(lines: readonly string[], options: ListOptions): Layout {
  const declared = DECLARED_DELIMITER.exec(lines[0] ?? '')?.[1];
  const firstLine = declared ? 1 : 0;
  const sample = declared ? sampleOf(lines, firstLine, declared) : bestSample(lines, options);
  const header = findHeader(sample, options.column);
  const column =
    options.column === undefined
      ? onlyUrlColumn(sample, header, options.name)
      : wantedColumn(sample, header, options.column, options.name);
  return { delimiter: sample.delimiter, column, start: header?.end ?? firstLine };
}

/** The file as the delimiter that fits it best splits it, or else as a plain list. */
function bestSample(lines: readonly string[], options: ListOptions): Sample {
  const present = DELIMITERS.filter((delimiter) => lines.some((line) => line.includes(delimiter)));
  const samples = present.map((delimiter) => sampleOf(lines, 0, delimiter));
  const tables = samples.filter((sample) => isTable(sample, lines, options));
  const [best] = tables.sort((a, b) => fitOf(b) - fitOf(a));
  return best ?? sampleOf(lines, 0, undefined);
}

/** One URL that a delimiter sets apart counts for more than all the other rows that it splits. */
function fitOf({ rows }: Sample): number {
  const split = rows.filter((row) => row.cells.length > 1);
  return split.filter(hasUrl).length * SAMPLE_ROWS + split.length;
}

/** A URL may hold a comma, so being split by one does not make a table: something else has to say so. */
function isTable(sample: Sample, lines: readonly string[], { name, column }: ListOptions): boolean {
  const header = findHeader(sample, column);
  const hasWideHeader = header !== undefined && filledCells(header) > 1;
  if (hasWideHeader && hasSureHeading(header, column)) return true;

  const isColumnGiven = column !== undefined;
  const withUrls = sample.rows.filter(hasUrl);
  const split = withUrls.filter((row) => (isColumnGiven ? row.cells.length : filledCells(row)) > 1);
  const splitsMostUrlRows = split.length * 2 > withUrls.length;
  if (!splitsMostUrlRows) return false;
  if (hasWideHeader) return true;

  const isCalledTable = isColumnGiven || /\.[ct]sv$/i.test(name);
  if (isCalledTable && !header) return true;
  return split.some((row) => isMoreThanOneUrl(row, plainCell(lines[row.start] ?? '')));
}

function isMoreThanOneUrl({ cells, urlColumns }: SampleRow, line: string): boolean {
  const hasLaterUrl = urlColumns.some((column) => column > 0 && cells[column]?.includes('//'));
  return hasLaterUrl || /["\s]/.test(line) || !looksLikeUrl(line);
}
