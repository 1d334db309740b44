import type { StoredFile } from '../../folder/index.ts';
import type { Sql, SqliteFile } from '../../sqlite/index.ts';
import { LookupUnusable } from './file.ts';
import type { LookupPosition } from './position.ts';

const BATCH_LINES = 20_000;
const SEGMENT_LINES = 100_000;

/** Lines that follow one another in a log, up to `end`. */
export interface Run {
  readonly end: number;
  /** Each as JSON: `[key, start, length]`. */
  readonly lines: readonly string[];
}

function newestSegment(sql: Sql): number {
  const query = 'SELECT id FROM segments WHERE id = (SELECT max(id) FROM segments) AND lines < ?';
  return sql.value<number>(query, SEGMENT_LINES) ?? sql.insert('INSERT INTO segments (lines) VALUES (0)');
}

/** Adds runs to the index, many in one transaction. What another process has added meanwhile is at most listed twice. */
export class LookupBatch {
  private readonly index: SqliteFile;
  private readonly modifiedAt: ReadonlyMap<string, number>;
  /** How far the index must have got in each log, for the next run to leave no gap. */
  private readonly offsets: Map<string, number>;
  private epoch: string | undefined;
  private runs: (Run & { readonly file: string })[] = [];
  private lines = 0;

  constructor(index: SqliteFile, logs: readonly StoredFile[], { epoch, offsets }: LookupPosition) {
    this.index = index;
    this.modifiedAt = new Map(logs.map(({ file, modifiedAt }) => [file, Math.floor(modifiedAt)]));
    this.offsets = new Map(offsets);
    this.epoch = epoch;
  }

  /** They are committed together. */
  async add(file: string, runs: readonly Run[]): Promise<void> {
    for (const run of runs) {
      this.runs.push({ ...run, file });
      this.lines += run.lines.length;
    }
    if (this.lines >= BATCH_LINES) await this.commit();
  }

  async commit(): Promise<void> {
    await this.index.write((sql) => {
      const epoch = sql.value<string>('SELECT epoch FROM state');
      this.epoch ??= epoch;
      if (epoch !== this.epoch) throw new LookupUnusable(false);
      const segment = newestSegment(sql);
      for (const run of this.runs) this.insert(sql, segment, run);
      sql.run('UPDATE segments SET lines = lines + ? WHERE id = ?', this.lines, segment);
    });
    this.runs = [];
    this.lines = 0;
  }

  private insert(sql: Sql, segment: number, { file, end, lines }: Run & { readonly file: string }): void {
    const known = sql.row<{ id: number; offset: number }>('SELECT id, offset FROM logs WHERE file = ?', file);
    const offset = known?.offset ?? 0;
    if (offset < (this.offsets.get(file) ?? 0)) throw new LookupUnusable(false);
    this.offsets.set(file, end);
    if (offset >= end) return;
    const addLog = 'INSERT INTO logs (file, offset, modified_at) VALUES (?, 0, ?)';
    const log = known?.id ?? sql.insert(addLog, file, this.modifiedAt.get(file) ?? 0);
    const addLines = 'INSERT OR IGNORE INTO lines SELECT ?, value ->> 0, ?, value ->> 1, value ->> 2 FROM json_each(?)';
    sql.run(addLines, segment, log, `[${lines}]`);
    sql.run('UPDATE logs SET offset = ? WHERE id = ?', end, log);
  }
}
