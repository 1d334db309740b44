// Keeps the stored due times in line with the plan, a few hundred at a time, so that no step takes long.
import type { Sql } from '../../storage/sqlite/index.ts';
import { readFact, writeFact } from '../facts.ts';
import { type Planning, planUrl, selectUrls } from './due.ts';
import { hasDrifted, type Plan, type RateClasses } from './plan.ts';

const CHUNK = 1000;
const LEAST_KEY = '-9223372036854775808';

/** A pass over all URLs, and what it began under. */
interface Pass extends Pick<Plan, 'price' | 'roundMs'> {
  readonly stamp: string;
  /** The key that it goes on from, until it is through. */
  readonly from: string | undefined;
}

export function rateClassesIn(sql: Sql): RateClasses {
  const rows = sql.rows<{ rateClass: number; urls: number }>(
    'SELECT rate_class AS rateClass, urls FROM rate_classes WHERE urls > 0',
  );
  return new Map(rows.map(({ rateClass, urls }) => [rateClass, urls]));
}

/** Plans URLs that are new or have just been visited. True if more are left. */
export function planUnplanned(sql: Sql, planning: Planning): boolean {
  const rows = selectUrls(sql, 'WHERE due_at IS NULL AND ticket IS NULL LIMIT ?', CHUNK);
  for (const row of rows) planUrl(sql, row, planning);
  return rows.length === CHUNK;
}

/** Goes over all URLs once the plan has drifted, or the options behind `stamp` have changed. True if more are left. */
export function replanSome(sql: Sql, planning: Planning, stamp: string): boolean {
  const { price, roundMs } = planning.plan;
  const last = readFact<Pass>(sql, 'pass');
  const holds = last?.stamp === stamp && (last.from !== undefined || !hasDrifted(last, planning.plan));
  const pass = holds ? last : { stamp, price, roundMs, from: LEAST_KEY };
  if (pass.from === undefined) return false;
  const rows = selectUrls(sql, 'WHERE urls.key >= ? ORDER BY urls.key LIMIT ?', pass.from, CHUNK + 1);
  for (const row of rows.slice(0, CHUNK)) planUrl(sql, row, planning);
  const from = rows[CHUNK]?.key;
  writeFact(sql, 'pass', { ...pass, from });
  return from !== undefined;
}
