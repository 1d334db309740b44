// What SQLite's errors mean for the index.
import { messageOf, UserError } from '../../base/index.ts';
import { sqliteFaultOf } from '../../storage/sqlite/index.ts';

/** The index cannot be written for now: the disk is full, or fails as a full one can. */
export class IndexDiskError extends UserError {}

/** A UserError for what the user can mend in the index at `path`. Any other error stays as it is. */
export function explainIndexError(error: unknown, path: string, crawl: string): unknown {
  if (error instanceof UserError) return error;
  const fault = sqliteFaultOf(error);
  if (fault === 'damage') return new UserError(`${path} is damaged. Build it again with: weft reindex ${crawl}`);
  const message = `Cannot use ${path} (${messageOf(error)}). Check the folder's permissions and free space.`;
  if (fault === 'disk') return new IndexDiskError(message);
  return fault === 'access' ? new UserError(message) : error;
}
