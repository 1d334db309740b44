/** What a continuous crawl knows beyond its logs: each URL's versions, the list of changes, and when each URL is due. */
export { RECRAWL_FILE } from './file.ts';
export type { Change, ChangeQuery } from './versions/changes.ts';
export { type NextVisit, Versions } from './versions/versions.ts';
