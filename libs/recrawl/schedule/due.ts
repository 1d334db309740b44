// When each URL is due. That follows from its row and the plan alone, so it can be worked out again at any time.
import { entryOf, type QueueEntry, type VisitState } from '../../model/index.ts';
import type { LogLine } from '../../storage/index.ts';
import type { Sql } from '../../storage/sqlite/index.ts';
import type { LineRole } from '../file.ts';
import { intervalOf, type Plan, rateClassOf } from './plan.ts';

/** The due time of a URL that is not on the schedule. */
export const NEVER = Number.MAX_SAFE_INTEGER;

/** A URL that is not found is asked for at most once in this share of the time for which it has not been. */
const NOT_FOUND_SHARE = 0.25;

export interface Planning {
  readonly plan: Plan;
  /** False for a URL that today's options refuse. */
  readonly isWanted: (entry: QueueEntry) => boolean;
}

/** A URL with its latest line. The line's columns are null until that has been read. */
export interface UrlRow {
  readonly key: string;
  readonly visitedAt: number;
  readonly state: string | null;
  readonly rateClass: number | null;
  readonly dueAt: number | null;
  readonly ticket: number | null;
  readonly isHinted: number;
  readonly falseHints: number;
  readonly role: LineRole | null;
  readonly lineAt: number;
  readonly line: string | null;
}

/** A key has 64 bits, which a number would not hold. */
export const selectUrls = (sql: Sql, rest: string, ...values: (string | number)[]): UrlRow[] =>
  sql.rows<UrlRow>(
    `SELECT CAST(urls.key AS TEXT) AS key, visited_at AS visitedAt, state, rate_class AS rateClass, due_at AS dueAt,
      ticket, is_hinted AS isHinted, false_hints AS falseHints, role, at AS lineAt, line
    FROM urls LEFT JOIN lines ON id = (SELECT id FROM lines WHERE key = urls.key ORDER BY leased_at DESC LIMIT 1)
    ${rest}`,
    ...values,
  );

function waitOf(row: UrlRow, state: VisitState | undefined, interval: number, plan: Plan): number {
  const soonest = plan.recrawlMin;
  if (state?.misses) return Math.min(interval, soonest * 2 ** (state.misses - 1));
  if (row.isHinted) return Math.min(interval, soonest * 2 ** row.falseHints);
  if (row.role !== 'not-found') return interval;
  return Math.max(interval, Math.min(plan.recrawlMax, (row.visitedAt - row.lineAt) * NOT_FOUND_SHARE));
}

/** A URL that killed workers is not given the chance again. */
function isScheduled(line: LogLine, state: VisitState | undefined, { isWanted }: Planning): boolean {
  const isFatal = line.reason === 'kills-worker' || state?.isFatal === true;
  return line.outcome !== 'skipped' && !isFatal && isWanted(entryOf(line));
}

function timingOf(row: UrlRow, planning: Planning): { rateClass: number | null; dueAt: number } {
  const { plan } = planning;
  const state: VisitState | undefined = row.state ? JSON.parse(row.state) : undefined;
  if (!row.line || !isScheduled(JSON.parse(row.line), state, planning)) return { rateClass: null, dueAt: NEVER };
  const rateClass = rateClassOf(state?.history, row.role === 'listing', plan);
  return { rateClass, dueAt: row.visitedAt + Math.round(waitOf(row, state, intervalOf(rateClass, plan), plan)) };
}

/** Stores the URL's due time and returns it. One that is queued has none, and only changes its class. */
export function planUrl(sql: Sql, row: UrlRow, planning: Planning): number {
  const { rateClass, dueAt } = timingOf(row, planning);
  const stored = row.ticket === null ? dueAt : null;
  if (rateClass !== row.rateClass || stored !== row.dueAt) {
    sql.run('UPDATE urls SET rate_class = ?, due_at = ? WHERE key = ?', rateClass, stored, row.key);
  }
  return dueAt;
}
