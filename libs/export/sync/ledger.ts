import { pathToFileURL } from 'node:url';
import { SqliteConnection } from '../../storage/sqlite/index.ts';
import type { NamedFile } from '../names.ts';

/** What is remembered of a file that a sync wrote. */
export interface LedgerEntry extends NamedFile {
  /** A hash of the stored page and the options that it was made from. Null until all files of the page are written. */
  readonly source: string | null;
  /** Equal for two files that say the same. */
  readonly version: string;
  /** Of its bytes. */
  readonly digest: string;
  /** Of the file that it replaced, which is still there if the sync was killed in between. */
  readonly earlierDigest: string | null;
  /** Its size and time. While these hold, it need not be read. */
  readonly stamp: string;
}

const PAGE_SIZE = 1000;

const SCHEMA = `
  PRAGMA weft.locking_mode = EXCLUSIVE;
  PRAGMA weft.journal_mode = WAL;
  PRAGMA weft.synchronous = NORMAL;
  CREATE TABLE IF NOT EXISTS weft.layout (name TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS weft.files (
    name TEXT PRIMARY KEY, url TEXT NOT NULL, source TEXT, version TEXT NOT NULL,
    digest TEXT NOT NULL, earlierDigest TEXT, stamp TEXT NOT NULL
  ) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS weft.files_by_url ON files (url);`;

/** The list of the files that syncs have written to one folder. Each change to it outlasts a kill. */
export class SyncLedger {
  private readonly sql: SqliteConnection;

  constructor(path: string) {
    this.sql = SqliteConnection.attach(pathToFileURL(path).href);
    this.sql.exec(SCHEMA);
  }

  /** The layout that the folder has. An empty folder takes the given one. */
  claimLayout(layout: string): string {
    const present = this.sql.value<string>('SELECT name FROM layout WHERE EXISTS (SELECT 1 FROM files)');
    if (present !== undefined) return present;
    this.sql.run('REPLACE INTO layout (rowid, name) VALUES (1, ?)', layout);
    return layout;
  }

  *all(): Generator<NamedFile> {
    for (let after: string | undefined = ''; after !== undefined; ) {
      const query = 'SELECT name, url FROM files WHERE name > ? ORDER BY name LIMIT ?';
      const page: NamedFile[] = this.sql.rows(query, after, PAGE_SIZE);
      yield* page;
      after = page.at(-1)?.name;
    }
  }

  filesOf(url: string): LedgerEntry[] {
    return this.sql.rows('SELECT * FROM files WHERE url = ?', url);
  }

  put({ name, url, source, version, digest, earlierDigest, stamp }: LedgerEntry): void {
    this.sql.run(
      'REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)',
      name,
      url,
      source,
      version,
      digest,
      earlierDigest,
      stamp,
    );
  }

  setSource(url: string, source: string): void {
    this.sql.run('UPDATE files SET source = ? WHERE url = ? AND source IS NOT ?', source, url, source);
  }

  forget(name: string): void {
    this.sql.run('DELETE FROM files WHERE name = ?', name);
  }

  close(): void {
    this.sql.detach();
  }
}
