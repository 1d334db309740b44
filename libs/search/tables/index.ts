export type { Sql } from '../../storage/sqlite/connection.ts';
export { IndexDiskError } from './errors.ts';
export { IndexFile } from './file.ts';
export { hostWord } from './schema.ts';
