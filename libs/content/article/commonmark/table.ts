import { elementsOf, holds } from '../elements.ts';
import { isHeading, oneOf, type PageElement } from '../tags.ts';
import { type WriteOptions, writeInline } from './inline.ts';
import { Paragraph } from './paragraph.ts';

const MAX_SPAN = 20;

const isRowGroup = oneOf('thead tbody tfoot');
const isCell = oneOf('td th');

const spanOf = (cell: PageElement, name: string): number =>
  Math.min(Math.max(Number(cell.attributes.get(name)) || 1, 1), MAX_SPAN);

function rowsOf(element: PageElement, options: WriteOptions): PageElement[][] {
  return elementsOf(element).flatMap((child) => {
    if (options.dropped.has(child)) return [];
    if (child.tag === 'tr') return [elementsOf(child).filter(({ tag }) => isCell(tag))];
    return isRowGroup(child.tag) ? rowsOf(child, options) : [];
  });
}

function cellOf(cell: PageElement, options: WriteOptions): string {
  const paragraph = new Paragraph('cell');
  writeInline(paragraph, cell, options);
  return paragraph.toMarkdown();
}

/** A table as GitHub writes it. Undefined for one that lays a page out, or that holds what a Markdown cell cannot. */
export function tableOf(table: PageElement, options: WriteOptions): string | undefined {
  if (holds(table, ({ tag }) => tag === 'table' || tag === 'h1' || tag === 'h2')) return undefined;
  const rows = rowsOf(table, options).filter((row) => row.length > 0);
  if (rows.length < 2 || rows.every((row) => row.length < 2)) return undefined;
  const hasHeaderRow = rows[0]?.every(({ tag }) => tag === 'th');
  if (!hasHeaderRow && holds(table, ({ tag }) => tag === 'pre' || isHeading(tag))) return undefined;
  // For each column, the first row that a cell above does not reach into.
  const freeFrom: number[] = [];
  const [header = [], ...body] = rows.map((row, at) => {
    const cells: string[] = [];
    for (const cell of row) {
      while ((freeFrom[cells.length] ?? 0) > at) cells.push('');
      for (let part = 0; part < spanOf(cell, 'colspan'); part++) {
        freeFrom[cells.length] = at + spanOf(cell, 'rowspan');
        cells.push(part === 0 ? cellOf(cell, options) : '');
      }
    }
    return cells;
  });
  // Markdown cuts every row to the width of the first.
  while (header.length < freeFrom.length) header.push('');
  return [header, header.map(() => '---'), ...body].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
