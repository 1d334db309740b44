// What SQLite's errors mean for the index.
import { messageOf, UserError } from '../../base/index.ts';

/** The index cannot be written for now: the disk is full, or fails as a full one can. */
export class IndexDiskError extends UserError {}

/** SQLite's primary result codes. */
const SQLITE = {
  busy: 5,
  readOnly: 8,
  ioError: 10,
  corrupt: 11,
  full: 13,
  cannotOpen: 14,
  protocol: 15,
  notADatabase: 26,
};

/** An extended code has its primary code in its low byte. */
function hasCode(error: unknown, ...codes: number[]): boolean {
  return error instanceof Error && 'rawCode' in error && codes.includes(Number(error.rawCode) & 0xff);
}

export const isBusy = (error: unknown): boolean => hasCode(error, SQLITE.busy, SQLITE.protocol);

/** SQLite reports some damage under its general error code, so only its message tells. */
const isDamage = (error: unknown): boolean =>
  hasCode(error, SQLITE.corrupt, SQLITE.notADatabase) ||
  /malformed|corrupt|file format|no such table/.test(messageOf(error));

/** A UserError for what the user can mend in the index at `path`. Any other error stays as it is. */
export function explainIndexError(error: unknown, path: string, crawl: string): unknown {
  if (error instanceof UserError) return error;
  if (isDamage(error)) return new UserError(`${path} is damaged. Build it again with: weft reindex ${crawl}`);
  const message = `Cannot use ${path} (${messageOf(error)}). Check the folder's permissions and free space.`;
  if (hasCode(error, SQLITE.full, SQLITE.ioError)) return new IndexDiskError(message);
  return hasCode(error, SQLITE.cannotOpen, SQLITE.readOnly) ? new UserError(message) : error;
}
