import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import type { UserError } from '../../base/index.ts';
import { type CrawlFolder, isWritable } from '../folder/index.ts';
import { type Sql, SqliteConnection } from './connection.ts';
import { isSqliteBusy } from './errors.ts';

/** What one of a crawl's SQLite files holds, and what a user is told when it cannot be used. */
export interface SqliteLayout {
  readonly file: string;
  /** Stored as SQLite's `user_version`, which the schema must set. */
  readonly format: number;
  readonly schema: string;
  explain(error: unknown, path: string): unknown;
  refuseFormat(format: number, path: string): UserError;
}

const inodeOf = (path: string): bigint | undefined => statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;

export const formatOf = (sql: Sql): number => sql.value<number>('PRAGMA weft.user_version') ?? 0;

/** An SQLite file in a crawl's folder. It is opened at the first use, and again if another process has replaced it. */
export class SqliteFile {
  private readonly folder: CrawlFolder;
  private readonly layout: SqliteLayout;
  protected readonly path: string;
  private open: { readonly connection: SqliteConnection; readonly inode: bigint | undefined } | undefined;

  constructor(folder: CrawlFolder, layout: SqliteLayout) {
    this.folder = folder;
    this.layout = layout;
    this.path = folder.pathOf(layout.file);
  }

  /** Runs `body` on one snapshot, or `otherwise` if there is no file. It waits for no writer. */
  read<T>(body: (sql: Sql) => T, otherwise: () => T): T {
    try {
      if (inodeOf(this.path) === undefined) return otherwise();
      const connection = this.connect();
      return connection.transaction('DEFERRED', () => (this.hasTables(connection) ? body(connection) : otherwise()));
    } catch (error) {
      throw this.layout.explain(error, this.path);
    }
  }

  /** Runs `body` in a transaction, once no other process writes. It makes the file if there is none. */
  write<T>(body: (sql: Sql) => T): Promise<T> {
    return this.locked((connection) => {
      if (!this.hasTables(connection)) connection.exec(this.layout.schema);
      return body(connection);
    });
  }

  close(): void {
    const { open } = this;
    this.open = undefined;
    open?.connection.detach();
  }

  protected async locked<T>(body: (connection: SqliteConnection) => T): Promise<T> {
    for (;;) {
      try {
        const connection = this.connect();
        // The wait for the lock is spent below, where it leaves the event loop free.
        connection.exec(`PRAGMA busy_timeout = 20; PRAGMA weft.journal_mode = WAL; PRAGMA weft.synchronous = NORMAL;
          PRAGMA weft.cache_size = -65536; PRAGMA wal_autocheckpoint = 8000; PRAGMA weft.journal_size_limit = 67108864`);
        return connection.transaction('IMMEDIATE', () => body(connection));
      } catch (error) {
        if (!isSqliteBusy(error)) throw this.layout.explain(error, this.path);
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
    if (format === 0 || format === this.layout.format) return format !== 0;
    throw this.layout.refuseFormat(format, this.path);
  }
}
