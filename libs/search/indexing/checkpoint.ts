import {
  type Checkpoint,
  type LatestLine,
  type LogLine,
  type LogSpan,
  type LogView,
  type PlacedLine,
  rankOf,
  type StoredFile,
  type VoidedLine,
} from '../../storage/index.ts';
import type { Sql } from '../tables/index.ts';
import { type UrlRow, UrlTable } from './addresses.ts';

/** It changes with every retraction and rebuild, which spoils the batches that were prepared before. */
export const epochOf = (sql: Sql): string | undefined => sql.value('SELECT epoch FROM epoch');

/** How far each of these logs is indexed. */
export function offsetsOf(sql: Sql, logs: readonly StoredFile[]): Map<string, number> {
  const query =
    'SELECT json_group_array(json_array(file, offset)) FROM logs WHERE file IN (SELECT value FROM json_each(?))';
  return new Map(JSON.parse(sql.value(query, JSON.stringify(logs.map(({ file }) => file))) ?? '[]'));
}

/** Drops what it knows of the logs and void leases that a compaction has done away with. Their lines come again. */
export function forgetReplaced(sql: Sql, { logs, voidLeases }: LogView): void {
  const files = JSON.stringify(logs.map(({ file }) => file));
  sql.run('DELETE FROM logs WHERE file NOT IN (SELECT value FROM json_each(?))', files);
  sql.run('DELETE FROM hidden WHERE file NOT IN (SELECT value FROM json_each(?))', files);
  sql.run('DELETE FROM voids WHERE lease NOT IN (SELECT value FROM json_each(?))', JSON.stringify([...voidLeases]));
}

/** The index's place in the page logs. It is in the index's own tables, so it commits with the pages. */
export class IndexCheckpoint implements Checkpoint {
  private readonly sql: Sql;
  private urls: UrlTable | undefined;
  private readonly rows = new Map<string, UrlRow>();

  constructor(sql: Sql, urls?: UrlTable) {
    this.sql = sql;
    this.urls = urls;
  }

  offsetOf(file: string): number {
    return this.sql.value('SELECT offset FROM logs WHERE file = ?', file) ?? 0;
  }

  setOffset(file: string, offset: number): void {
    this.sql.run('REPLACE INTO logs VALUES (?, ?)', file, offset);
  }

  latestOf(key: string): LatestLine | undefined {
    const query = 'SELECT leased_at AS leasedAt, file, start, end FROM urls JOIN lines USING (id) WHERE key = ?';
    const row = this.sql.row<LogSpan & { leasedAt: number }>(query, key);
    // The index follows no refusals, and all other kinds rank alike.
    return row && { rank: rankOf({ kind: 'page', leasedAt: row.leasedAt }), place: row };
  }

  setLatest({ line, file, start, end }: PlacedLine): void {
    const { lease, leasedAt } = line;
    this.sql.run(
      'REPLACE INTO lines VALUES (?, ?, ?, ?, ?, ?)',
      this.rowOf(line).id,
      lease,
      leasedAt,
      file,
      start,
      end,
    );
  }

  hide(line: LogLine, { file, start }: LogSpan): void {
    this.sql.run('INSERT OR IGNORE INTO hidden VALUES (?, ?, ?)', this.rowOf(line).id, file, start);
  }

  voidLeases(): ReadonlySet<string> {
    return new Set(JSON.parse(this.sql.value('SELECT json_group_array(lease) FROM voids') ?? '[]'));
  }

  addVoidLeases(leases: readonly string[]): VoidedLine[] {
    const { sql } = this;
    sql.run('INSERT OR IGNORE INTO voids SELECT value FROM json_each(?)', JSON.stringify(leases));
    sql.run('UPDATE epoch SET epoch = hex(randomblob(8))');
    const query = 'SELECT id, CAST(key AS TEXT) AS key FROM lines JOIN urls USING (id) WHERE lease IN voids';
    return sql.rows<{ id: number; key: string }>(query).map(({ id, key }) => {
      sql.run('DELETE FROM lines WHERE id = ?', id);
      return { key, hidden: sql.rows<LogSpan>('DELETE FROM hidden WHERE id = ? RETURNING file, start', id) };
    });
  }

  /** The row of a line's URL, which is made if there is none. */
  rowOf({ key, url }: LogLine): UrlRow {
    this.urls ??= new UrlTable();
    const row = this.rows.get(key) ?? this.urls.ofKey(this.sql, key, url);
    this.rows.set(key, row);
    return row;
  }
}
