export type { Sql } from './connection.ts';
export { IndexFile } from './file.ts';
export { hostWord, INDEX_FORMAT } from './schema.ts';
