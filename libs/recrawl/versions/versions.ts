import type { Finding, VisitState } from '../../model/index.ts';
import type { CrawlFolder, LogLine, UnsettledLeases } from '../../storage/index.ts';
import type { SqliteFile } from '../../storage/sqlite/index.ts';
import { recrawlFileOf } from '../file.ts';
import { type Change, type ChangeQuery, changesIn, lastCursorIn } from './changes.ts';
import { followLogs } from './follow.ts';

/** Where a URL stands in the schedule. */
export interface NextVisit {
  /** Null while it is queued, or if it is not planned yet. */
  readonly dueAt: string | null;
  readonly isQueued: boolean;
  readonly visitedAt: string;
  /** What the last revisit found. Null before the first. */
  readonly found: Finding | null;
  readonly detail: string | null;
}

interface UrlRow {
  readonly dueAt: number | null;
  readonly ticket: number | null;
  readonly visitedAt: number;
  readonly state: string | null;
}

/** A crawl's committed versions and changes. It needs no Redis to read, and is empty where none were ever followed. */
export class Versions {
  private readonly folder: CrawlFolder;
  private readonly file: SqliteFile;

  constructor(folder: CrawlFolder) {
    this.folder = folder;
    this.file = recrawlFileOf(folder);
  }

  /** Takes in what the logs have gained. The coordinator does it all the time, and any other process may. */
  async catchUp(askUnsettled: UnsettledLeases, signal?: AbortSignal): Promise<void> {
    await this.folder.keepHere();
    await followLogs(this.file, this.folder, askUnsettled, signal);
  }

  changes(query: ChangeQuery): Change[] {
    return this.file.read(
      (sql) => changesIn(sql, query),
      () => [],
    );
  }

  countChanges(after: number): number {
    const query = 'SELECT count(*) FROM lines WHERE change IS NOT NULL AND cursor > ?';
    return this.file.read(
      (sql) => sql.value<number>(query, after) ?? 0,
      () => 0,
    );
  }

  /** Zero before the first change. */
  lastCursor(): number {
    return this.file.read(lastCursorIn, () => 0);
  }

  /** The versions of the URL with this fingerprint, oldest first. */
  of(key: string): LogLine[] {
    return this.select('SELECT line FROM lines WHERE key = ? AND is_version ORDER BY leased_at', key);
  }

  /** The version that was the latest at a time, in milliseconds. */
  at(key: string, time: number): LogLine | undefined {
    const query = 'SELECT line FROM lines WHERE key = ? AND is_version AND at <= ? ORDER BY leased_at DESC LIMIT 1';
    return this.select(query, key, time)[0];
  }

  /** Undefined for a URL that is not on the schedule. */
  nextVisitOf(key: string): NextVisit | undefined {
    const query = `SELECT due_at AS dueAt, ticket, visited_at AS visitedAt, state FROM urls
      WHERE key = ? AND (rate_class IS NOT NULL OR due_at IS NULL)`;
    const row = this.file.read(
      (sql) => sql.row<UrlRow>(query, key),
      () => undefined,
    );
    if (!row) return undefined;
    const state: VisitState | null = JSON.parse(row.state ?? 'null');
    return {
      dueAt: row.dueAt === null ? null : new Date(row.dueAt).toISOString(),
      isQueued: row.ticket !== null,
      visitedAt: new Date(row.visitedAt).toISOString(),
      found: state?.found ?? null,
      detail: state?.detail ?? null,
    };
  }

  close(): void {
    this.file.close();
  }

  private select(query: string, ...values: (string | number)[]): LogLine[] {
    const rows = this.file.read(
      (sql) => sql.rows<{ line: string }>(query, ...values),
      () => [],
    );
    return rows.map(({ line }) => JSON.parse(line));
  }
}
