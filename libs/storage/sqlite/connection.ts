import { createRequire } from 'node:module';
import type Database from 'libsql';

type Value = string | number | bigint | Uint8Array | null;

/** Statements are prepared once for each text, so values go in as parameters. */
export interface Sql {
  run(sql: string, ...values: Value[]): void;
  /** Returns the new row's id. */
  insert(sql: string, ...values: Value[]): number;
  /** The first column of the first row. */
  value<T>(sql: string, ...values: Value[]): T | undefined;
  row<T>(sql: string, ...values: Value[]): T | undefined;
  rows<T>(sql: string, ...values: Value[]): T[];
}

/** libsql binds every number as a float, and cuts a string at its first NUL when it reads it back. */
function bound(value: Value): Value {
  if (typeof value === 'string') return value.replaceAll('\0', '\ufffd');
  return Number.isInteger(value) ? BigInt(value as number) : value;
}

/**
 * libsql keeps a closed file open until its statements are garbage-collected, which would leak descriptors in a
 * process that polls. So a file is attached, as `weft`, to a connection in memory, and connections are used again.
 */
export class SqliteConnection implements Sql {
  private static readonly spare: SqliteConnection[] = [];
  private readonly database: Database.Database;
  private readonly statements = new Map<string, Database.Statement<unknown[]>>();

  private constructor() {
    const Libsql: typeof Database = createRequire(import.meta.url)('libsql');
    this.database = new Libsql(':memory:');
  }

  static attach(uri: string): SqliteConnection {
    const connection = SqliteConnection.spare.pop() ?? new SqliteConnection();
    try {
      connection.exec('PRAGMA busy_timeout = 10000');
      connection.exec(`ATTACH '${uri.replaceAll("'", '%27')}' AS weft`);
      return connection;
    } catch (error) {
      SqliteConnection.spare.push(connection);
      throw error;
    }
  }

  detach(): void {
    this.exec('DETACH weft');
    SqliteConnection.spare.push(this);
  }

  exec(script: string): void {
    this.database.exec(script);
  }

  /** `body` is synchronous, so nothing else in this process can run inside the transaction. */
  transaction<T>(mode: 'DEFERRED' | 'IMMEDIATE', body: () => T): T {
    this.exec(`BEGIN ${mode}`);
    try {
      const result = body();
      this.exec('COMMIT');
      return result;
    } finally {
      if (this.database.inTransaction) this.exec('ROLLBACK');
    }
  }

  run(sql: string, ...values: Value[]): void {
    this.insert(sql, ...values);
  }

  insert(sql: string, ...values: Value[]): number {
    return Number(this.use(sql, (statement) => statement.run(values.map(bound))).lastInsertRowid);
  }

  value<T>(sql: string, ...values: Value[]): T | undefined {
    return Object.values(this.row<Record<string, T>>(sql, ...values) ?? {})[0];
  }

  row<T>(sql: string, ...values: Value[]): T | undefined {
    const found = this.use(sql, (statement) => statement.get(values.map(bound)));
    if (!found) return undefined;
    const { _metadata, ...row } = found as { _metadata: unknown };
    return row as T;
  }

  rows<T>(sql: string, ...values: Value[]): T[] {
    return this.use(sql, (statement) => statement.all(values.map(bound))) as T[];
  }

  private use<T>(sql: string, action: (statement: Database.Statement<unknown[]>) => T): T {
    const statement = this.statements.get(sql) ?? this.database.prepare(sql);
    // A statement that fails is not kept: libsql would leave it with its old values.
    this.statements.delete(sql);
    const result = action(statement);
    this.statements.set(sql, statement);
    return result;
  }
}
