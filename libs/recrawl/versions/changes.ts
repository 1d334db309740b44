import type { ChangeKind } from '../../model/index.ts';
import type { LogLine } from '../../storage/index.ts';
import type { Sql } from '../../storage/sqlite/index.ts';
import { readFact, writeFact } from '../facts.ts';

export interface Change {
  /** It only ever rises, and never changes once it is given. */
  readonly cursor: number;
  /** When the visit that found it was made. */
  readonly at: string;
  readonly url: string;
  readonly change: ChangeKind;
  /** Undefined for a new URL, or where that version is no longer kept. */
  readonly before: LogLine | undefined;
  readonly after: LogLine;
}

export interface ChangeQuery {
  /** Cursors, which are themselves left out. */
  readonly after?: number | undefined;
  readonly before?: number | undefined;
  /** The earliest time, in milliseconds. */
  readonly since?: number | undefined;
  readonly newestFirst?: boolean;
  readonly limit: number;
}

interface ChangeRow extends Pick<Change, 'cursor' | 'change'> {
  readonly at: number;
  readonly line: string;
  readonly earlier: string | null;
}

export const lastCursorIn = (sql: Sql): number => readFact<number>(sql, 'cursor') ?? 0;

/**
 * Lists the changes that have no cursor yet, in the order of their visits. A cursor is never below the clock, so a file
 * that was built anew gives a reader everything again, where counting from one would make it skip.
 */
export function numberChanges(sql: Sql, now: number): void {
  const query = 'SELECT id FROM lines WHERE change IS NOT NULL AND cursor IS NULL ORDER BY leased_at, id';
  const rows = sql.rows<{ id: number }>(query);
  if (rows.length === 0) return;
  let cursor = Math.max(lastCursorIn(sql), now);
  for (const { id } of rows) sql.run('UPDATE lines SET cursor = ? WHERE id = ?', ++cursor, id);
  writeFact(sql, 'cursor', cursor);
}

export function changesIn(sql: Sql, query: ChangeQuery): Change[] {
  const { after = 0, before = Number.MAX_SAFE_INTEGER, since = 0, newestFirst, limit } = query;
  const text = `
    SELECT cursor, at, change, line, (
      SELECT line FROM lines WHERE key = this.key AND leased_at < this.leased_at AND is_version
      ORDER BY leased_at DESC LIMIT 1) AS earlier
    FROM lines this WHERE change IS NOT NULL AND cursor > ? AND cursor < ? AND at >= ?
    ORDER BY cursor ${newestFirst ? 'DESC' : 'ASC'} LIMIT ?`;
  return sql.rows<ChangeRow>(text, after, before, since, limit).map(({ cursor, at, change, line, earlier }) => {
    const version: LogLine = JSON.parse(line);
    return {
      cursor,
      at: new Date(at).toISOString(),
      url: version.url,
      change,
      before: earlier === null ? undefined : JSON.parse(earlier),
      after: version,
    };
  });
}
