/** The SQLite files in a crawl's folder. libsql loads when the first is opened. */
export { type Sql, SqliteConnection } from './connection.ts';
export { sqliteFaultOf } from './errors.ts';
export { formatOf, SqliteFile, type SqliteLayout } from './file.ts';
