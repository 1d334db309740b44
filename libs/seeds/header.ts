// Finds the row that names a seed list's columns. Whatever is above it is a title.
import type { Row } from './rows.ts';
import { filledCells, hasUrl, type Sample, type SampleRow } from './sample.ts';

const LONGEST_HEADING = 40;
/** How far down a heading that stands alone in its row is looked for. */
const LONE_HEADING_ROWS = 5;

const URL_WORD = '(ur[il]|link|(web ?)?site|web(seite)?|domain|home ?page|host|seed|address|网址|域名)(e?s)?';
const HAS_URL_WORD = new RegExp(`(^|[^a-z])${URL_WORD}([^a-z]|$)`, 'i');
const ONLY_URL_WORDS = new RegExp(
  `^"?(company|start|page|target)?([ _-]?${URL_WORD}){1,2}([ _-]?(name|list))?:?"?$`,
  'i',
);

/** Such as `Company website` or `startUrl`. */
export const mentionsUrls = (cell: string): boolean =>
  cell.length <= LONGEST_HEADING && HAS_URL_WORD.test(cell.replace(/([a-z])U/, '$1 U'));

export const isNamed = (cell: string, name: string | undefined): boolean =>
  cell.replace(/^"(.*)"$/, '$1').toLowerCase() === name?.trim().toLowerCase();

/** Whether a cell can only be a heading. `not a url` mentions URLs too, but is a bad row. */
export const hasSureHeading = (row: Row, wanted: string | undefined): boolean =>
  row.cells.some((cell) => ONLY_URL_WORDS.test(cell) || isNamed(cell, wanted));

/** Whether a row has a heading for URLs in a column where the row of data has one. */
function headsUrlsOf(row: Row, data: SampleRow | undefined, wanted: string | undefined): boolean {
  if (filledCells(row) < 2) return false;
  return row.cells.some((cell, column) => {
    const isHeading = mentionsUrls(cell) || isNamed(cell, wanted);
    return isHeading && (!data || data.urlColumns.includes(column));
  });
}

/** A title may itself hold a URL, such as that of the export's source. The header is then above the second URL. */
function headerBelowTitleWithUrl(rows: readonly SampleRow[], wanted: string | undefined): Row | undefined {
  const [title, data] = rows.filter(hasUrl);
  if (!title || !data) return undefined;
  const between = rows.slice(rows.indexOf(title) + 1, rows.indexOf(data));
  return between.find((row) => headsUrlsOf(row, data, wanted) && hasSureHeading(row, wanted));
}

/** For headings in any language. Of equally wide rows, the lowest. */
function widestRow(rows: readonly Row[]): Row | undefined {
  const most = Math.max(2, ...rows.map(filledCells));
  return rows.findLast((row) => filledCells(row) === most);
}

/** A first line that is merely bad is no heading, and is reported like any other. */
const loneHeading = (rows: readonly Row[], wanted: string | undefined): Row | undefined =>
  rows.slice(0, LONE_HEADING_ROWS).findLast((row) => hasSureHeading(row, wanted));

/** `wanted` is `--seeds-column`. The surest sign is tried first. */
export function findHeader({ rows, delimiter }: Sample, wanted: string | undefined): Row | undefined {
  const firstData = rows.find(hasUrl);
  const above = firstData ? rows.slice(0, rows.indexOf(firstData)) : rows;
  if (!delimiter) return loneHeading(above, wanted);

  const overUrls = above.find((row) => headsUrlsOf(row, firstData, wanted));
  if (overUrls) return overUrls;
  return headerBelowTitleWithUrl(rows, wanted) ?? widestRow(above) ?? loneHeading(above, wanted);
}
