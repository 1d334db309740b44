// The single values of recrawl.sqlite, as JSON.
import type { Sql } from '../storage/sqlite/index.ts';

export function readFact<T>(sql: Sql, name: string): T | undefined {
  const json = sql.value<string>('SELECT value FROM facts WHERE name = ?', name);
  return json === undefined ? undefined : JSON.parse(json);
}

export function writeFact(sql: Sql, name: string, value: unknown): void {
  sql.run('REPLACE INTO facts VALUES (?, ?)', name, JSON.stringify(value));
}
