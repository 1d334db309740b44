/** What is compared of two versions of a page. The worker decides by it, and every diff shows it. */
export { storedCompared, storedComparedText, storedSource } from './stored.ts';
export { type Compared, type Comparison, comparedOf, namesParts } from './text.ts';
