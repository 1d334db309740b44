// A listing loses its line numbers, and the table that set them beside the code.
import { classOf, createElement, elementsOf, holds, recast } from '../elements.ts';
import type { PageElement } from '../tags.ts';
import { rawTextOf } from '../text.ts';

const NUMBERS_CLASS =
  /(?:^|[\s_-])(?:linenos?|linenodiv|line-?num(?:ber)?s?(?:-wrapper|-rows)?|gutter|lnt?|ln-numbers|blob-num)(?:\s|$)/i;
const UNSELECTABLE = /user-select:\s*none/;

const holdsOnlyNumbers = ({ children }: PageElement): boolean =>
  children.every((child) => (typeof child === 'string' ? !/[^\d\s]/.test(child) : holdsOnlyNumbers(child)));

const isListing = ({ tag }: PageElement): boolean => tag === 'pre';

/** Whether the element holds the numbers of a listing's lines. */
export function isLineNumbers(element: PageElement, classes: string, inListing: boolean): boolean {
  const { tag, attributes } = element;
  // On `pre` and `code` such a class asks a script for numbers, and what they hold is the code.
  if (tag === 'pre' || tag === 'code') return false;
  const isNamed = NUMBERS_CLASS.test(classes) || (inListing && UNSELECTABLE.test(attributes.style ?? ''));
  return isNamed && holdsOnlyNumbers(element) && !holds(element, (inner) => inner.tag === 'img');
}

const cellsOf = (element: PageElement): PageElement[] =>
  elementsOf(element).flatMap((child) => (child.tag === 'td' || child.tag === 'th' ? [child] : cellsOf(child)));

/** Rewrites a table whose cells of line numbers have been taken out. It has one listing, or a row for each line. */
export function rewriteListingTable(table: PageElement, inListing: boolean): void {
  const cells = cellsOf(table);
  if (holds(table, isListing) && cells.filter((cell) => holds(cell, isListing)).length === 1) table.tag = 'div';
  else if (inListing || cells.every((cell) => /code|line/.test(classOf(cell)))) {
    const code = cells.map((cell) => rawTextOf(cell).replace(/\n$/, '')).join('\n');
    recast(table, 'div', [inListing ? code : createElement('pre', table, [code])]);
  }
}
