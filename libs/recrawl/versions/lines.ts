// Takes log lines into the tables. Their order does not matter, and a line that is taken twice changes nothing.
import { hostOf, isNotFound, isSuccess } from '../../model/index.ts';
import { generationOf, type LogLine, type PlacedLine } from '../../storage/index.ts';
import type { Sql } from '../../storage/sqlite/index.ts';
import type { LineRole } from '../file.ts';

const LISTING_TYPE = /^(text|application)\/(xml|(rss|atom|rdf)\+xml)$/;

const ADD_LINE = `
  INSERT INTO lines (key, leased_at, at, role, is_version, is_unread, change, file, line)
  VALUES (?1, ?2, ?3, ?4, ?5, ?4 = 'listing', ?6, ?7, ?8)`;

/** A compaction's copy may point elsewhere. A slower follower must not put back the copy whose file is about to go. */
function takeCopy(sql: Sql, { line, file }: PlacedLine, known: { id: number; file: string }): void {
  if ((generationOf(file) ?? 0) <= (generationOf(known.file) ?? 0)) return;
  sql.run('UPDATE lines SET file = ?, line = ? WHERE id = ?', file, JSON.stringify(line), known.id);
}

const DROP_SUPERSEDED = `
  DELETE FROM lines WHERE key = ?1 AND NOT is_version AND leased_at < (SELECT max(leased_at) FROM lines WHERE key = ?1)`;

/** The visit that a listing's date asked for shows whether that date told the truth. */
const NOTE_VISIT = `
  INSERT INTO urls (key, host, leased_at, visited_at, state) VALUES (?1, ?2, ?3, ?4, ?5)
  ON CONFLICT DO UPDATE SET
    leased_at = ?3, visited_at = ?4, state = ?5, due_at = NULL, ticket = NULL,
    is_hinted = is_hinted AND ?6 = 'trouble',
    false_hints = iif(?6 = 'changed', 0, false_hints + (is_hinted AND ?6 = 'unchanged'))
  WHERE ?3 > leased_at`;

const timeOf = ({ visited, fetchedAt, leasedAt }: LogLine): number =>
  visited?.at ?? (fetchedAt ? Date.parse(fetchedAt) : Math.floor(leasedAt / 1000));

function roleOf(line: LogLine): LineRole {
  if (line.outcome !== 'fetched') return 'failed';
  if (isNotFound(line)) return 'not-found';
  const mayList = line.kind === 'sitemap' || (!line.asset && LISTING_TYPE.test(line.contentType ?? ''));
  return mayList && isSuccess(line) ? 'listing' : 'page';
}

/** A Redis that loses its last second has a committed visit made again, which finds the same change. */
function isRepeat(sql: Sql, { key, leasedAt, change, visited, status }: LogLine): boolean {
  const query = `SELECT line FROM lines WHERE key = ? AND leased_at < ? AND is_version ORDER BY leased_at DESC LIMIT 1`;
  const json = sql.value<string>(query, key, leasedAt);
  if (json === undefined) return false;
  const before: LogLine = JSON.parse(json);
  return before.change === change && before.status === status && before.visited?.hash === visited?.hash;
}

function addLine(sql: Sql, { line, file }: PlacedLine): void {
  const { key, leasedAt, kind, outcome } = line;
  const isVersion = kind === 'page' && outcome === 'fetched';
  const change = line.change && !isRepeat(sql, line) ? line.change : null;
  sql.run(ADD_LINE, key, leasedAt, timeOf(line), roleOf(line), Number(isVersion), change, file, JSON.stringify(line));
  sql.run(DROP_SUPERSEDED, key);
  // A later visit of the URL may have come first, and been planned without this line.
  sql.run('UPDATE urls SET due_at = NULL WHERE key = ? AND leased_at > ? AND rate_class IS NULL', key, leasedAt);
}

/** A failed URL that was queued again may be dropped from the queue, and must then give up its ticket. */
const endsRetry = (sql: Sql, { key, link }: LogLine): boolean =>
  link?.isDropped === true && sql.value('SELECT 1 FROM urls WHERE key = ?', key) !== undefined;

export function takeLine(sql: Sql, placed: PlacedLine): void {
  const { line } = placed;
  const { key, url, leasedAt, visited } = line;
  if (line.external || (line.kind === 'refusal' && !endsRetry(sql, line))) return;
  if (line.kind !== 'visit') {
    const query = 'SELECT id, file FROM lines WHERE key = ? AND leased_at = ?';
    const known = sql.row<{ id: number; file: string }>(query, key, leasedAt);
    if (known) {
      takeCopy(sql, placed, known);
      return;
    }
    addLine(sql, placed);
  }
  const state = visited ? JSON.stringify(visited) : null;
  sql.run(NOTE_VISIT, key, hostOf(url), leasedAt, timeOf(line), state, visited?.found ?? '');
}
