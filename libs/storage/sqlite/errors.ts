import { messageOf } from '../../base/index.ts';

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

export const isSqliteBusy = (error: unknown): boolean => hasCode(error, SQLITE.busy, SQLITE.protocol);

/** SQLite reports some damage under its general error code, so only its message tells. */
const isDamage = (error: unknown): boolean =>
  hasCode(error, SQLITE.corrupt, SQLITE.notADatabase) ||
  /malformed|corrupt|file format|no such table/.test(messageOf(error));

/** What is wrong with the file behind an error. `disk`: it is full, or fails as a full one can. */
export function sqliteFaultOf(error: unknown): 'damage' | 'disk' | 'access' | undefined {
  if (isDamage(error)) return 'damage';
  if (hasCode(error, SQLITE.full, SQLITE.ioError)) return 'disk';
  return hasCode(error, SQLITE.cannotOpen, SQLITE.readOnly) ? 'access' : undefined;
}
