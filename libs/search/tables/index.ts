export type { Sql } from '../../storage/sqlite/index.ts';
export { IndexDiskError } from './errors.ts';
export { IndexFile } from './file.ts';
export { hostWord } from './schema.ts';
