import { accessSync, constants, rmSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { codeOf, UserError } from '../../base/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';
import { type Sql, SqliteConnection } from '../../storage/sqlite/connection.ts';
import { explainIndexError, isBusy } from './errors.ts';
import { INDEX_FORMAT, SCHEMA } from './schema.ts';

const FILE = 'index.sqlite';

const inodeOf = (path: string): bigint | undefined => statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

const formatOf = (sql: Sql): number => sql.value<number>('PRAGMA weft.user_version') ?? 0;

/** A crawl's `index.sqlite`. It is opened at the first use, and again if another process has replaced it. */
export class IndexFile {
  private readonly folder: CrawlFolder;
  private readonly path: string;
  private open: { readonly connection: SqliteConnection; readonly inode: bigint | undefined } | undefined;

  constructor(folder: CrawlFolder) {
    this.folder = folder;
    this.path = folder.pathOf(FILE);
  }

  /** Runs `body` on one snapshot, or `otherwise` if there is no index. It waits for no writer. */
  read<T>(body: (sql: Sql) => T, otherwise: () => T): T {
    try {
      if (inodeOf(this.path) === undefined) return otherwise();
      const connection = this.connect();
      return connection.transaction('DEFERRED', () => (this.hasTables(connection) ? body(connection) : otherwise()));
    } catch (error) {
      throw explainIndexError(error, this.path, this.folder.name);
    }
  }

  /** Runs `body` in a transaction, once no other process writes. It makes the index if there is none. */
  write<T>(body: (sql: Sql) => T): Promise<T> {
    return this.locked((connection) => {
      if (!this.hasTables(connection)) connection.exec(SCHEMA);
      return body(connection);
    });
  }

  /** Empties a sound file in one transaction, which readers survive. Any other file is replaced. */
  async reset(): Promise<void> {
    const emptied = await this.locked((connection) => {
      if (formatOf(connection) !== INDEX_FORMAT || connection.value('PRAGMA weft.quick_check(1)') !== 'ok')
        return false;
      const all = `SELECT type, name FROM weft.sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'
        ORDER BY rootpage`;
      for (const { type, name } of connection.rows<{ type: string; name: string }>(all)) {
        connection.exec(`DROP ${type} IF EXISTS weft."${name.replaceAll('"', '""')}"`);
      }
      connection.exec(SCHEMA);
      return true;
    }).catch(() => false);
    if (emptied) return;
    this.close();
    try {
      for (const suffix of ['', '-wal', '-shm']) rmSync(this.path + suffix, { force: true });
    } catch (error) {
      throw new UserError(`Cannot replace ${this.path} (${codeOf(error)}). Check who may write to that folder.`);
    }
    await this.write(() => {});
  }

  close(): void {
    const { open } = this;
    this.open = undefined;
    open?.connection.detach();
  }

  private async locked<T>(body: (connection: SqliteConnection) => T): Promise<T> {
    for (;;) {
      try {
        const connection = this.connect();
        // The wait for the lock is spent below, where it leaves the event loop free.
        connection.exec(`PRAGMA busy_timeout = 20; PRAGMA weft.journal_mode = WAL; PRAGMA weft.synchronous = NORMAL;
          PRAGMA weft.cache_size = -65536; PRAGMA wal_autocheckpoint = 8000; PRAGMA weft.journal_size_limit = 67108864`);
        return connection.transaction('IMMEDIATE', () => body(connection));
      } catch (error) {
        if (!isBusy(error)) throw explainIndexError(error, this.path, this.folder.name);
      } finally {
        this.open?.connection.exec('PRAGMA busy_timeout = 10000');
      }
      await sleep(50 * Math.random());
    }
  }

  private connect(): SqliteConnection {
    if (this.open && this.open.inode === inodeOf(this.path)) return this.open.connection;
    this.close();
    // SQLite cannot make its side files in a read-only folder. Where there are none, nobody is writing now;
    // somebody may later, so such a connection serves one call.
    const isImmutable = !isWritable(this.folder.path) && inodeOf(`${this.path}-wal`) === undefined;
    const connection = SqliteConnection.attach(
      `${pathToFileURL(this.path)}${isImmutable ? '?immutable=1&mode=ro' : ''}`,
    );
    this.open = { connection, inode: isImmutable ? undefined : inodeOf(this.path) };
    return connection;
  }

  private hasTables(sql: Sql): boolean {
    const format = formatOf(sql);
    if (format === 0 || format === INDEX_FORMAT) return format !== 0;
    throw new UserError(
      `${this.path} has index format ${format}, and this Weft knows ${INDEX_FORMAT}. ` +
        `Upgrade Weft, or replace the index with: weft reindex ${this.folder.name}`,
    );
  }
}
