/** Tables of any size, in bounded memory. What does not fit lies in a temporary file. */
export { hashKey, KeyTable } from './key-table.ts';
export { StringTable } from './string-table.ts';
