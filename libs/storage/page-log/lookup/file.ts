import { rmSync } from 'node:fs';
import { UserError } from '../../../base/index.ts';
import type { CrawlFolder } from '../../folder/index.ts';
import { SqliteFile, sqliteFaultOf } from '../../sqlite/index.ts';

const FILE = 'lookup.sqlite';
const FORMAT = 1;

// Fingerprints come in no order, so one large tree would have most of its pages rewritten by every batch. Lines go into
// the newest segment instead, and a look-up asks each segment.
const SCHEMA = `
CREATE TABLE weft.logs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  file TEXT NOT NULL UNIQUE,
  offset INTEGER NOT NULL, -- how far it is indexed
  modified_at INTEGER NOT NULL
);
CREATE TABLE weft.segments (id INTEGER PRIMARY KEY, lines INTEGER NOT NULL);
CREATE TABLE weft.lines (
  segment INTEGER NOT NULL,
  key INTEGER NOT NULL,
  log INTEGER NOT NULL,
  start INTEGER NOT NULL,
  length INTEGER NOT NULL,
  PRIMARY KEY (segment, key, log, start)
) WITHOUT ROWID;
-- The epoch tells this file from one that it has replaced.
CREATE TABLE weft.state (epoch TEXT NOT NULL, generation INTEGER NOT NULL);
INSERT INTO state VALUES (hex(randomblob(8)), 0);
PRAGMA weft.user_version = ${FORMAT};
`;

/** The look-up index cannot be read or written. Nothing depends on it: the logs give the same answers, slowly. */
export class LookupUnusable extends UserError {
  /** A new file would work. */
  readonly isDamaged: boolean;

  constructor(isDamaged: boolean) {
    super(`${FILE} cannot be used.`);
    this.isDamaged = isDamaged;
  }
}

export function removeLookup(folder: CrawlFolder): void {
  try {
    for (const suffix of ['', '-wal', '-shm']) rmSync(folder.pathOf(FILE + suffix), { force: true });
  } catch {
    // In a read-only folder it is passed over each time.
  }
}

/** Undefined if the index cannot be used. One that is damaged is removed, to be built anew. */
export async function withLookup<T>(
  folder: CrawlFolder,
  use: (file: SqliteFile) => T | Promise<T>,
): Promise<T | undefined> {
  const file = new SqliteFile(folder, {
    file: FILE,
    format: FORMAT,
    schema: SCHEMA,
    explain(error) {
      const fault = sqliteFaultOf(error);
      return fault ? new LookupUnusable(fault === 'damage') : error;
    },
    refuseFormat: () => new LookupUnusable(true),
  });
  try {
    return await use(file);
  } catch (error) {
    if (!(error instanceof LookupUnusable)) throw error;
    if (error.isDamaged) removeLookup(folder);
    return undefined;
  } finally {
    file.close();
  }
}
