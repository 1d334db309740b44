// Due URLs on their way to the frontier. Each gets a ticket here before it is sent, and loses it when its visit is read
// from the logs. The frontier knows the last ticket that it took, so after any kill the rest are simply sent again.
import { entryOf, type TicketedUrl, type VisitState, wentThroughBrowser } from '../../model/index.ts';
import { type LogLine, recordOf } from '../../storage/index.ts';
import type { Sql } from '../../storage/sqlite/index.ts';
import { readFact, writeFact } from '../facts.ts';
import { type Planning, planUrl, selectUrls, type UrlRow } from './due.ts';

/** These bound what Redis holds of the schedule, and keep a slow host from taking all the room. */
export const MAX_QUEUED = 20_000;
export const MAX_QUEUED_PER_HOST = 200;

export const queuedIn = (sql: Sql): number =>
  sql.value<number>('SELECT count(*) FROM urls WHERE ticket IS NOT NULL') ?? 0;

/** The hosts that have waited longest come first, and share `most` evenly. */
function dueRows(sql: Sql, now: number, most: number): UrlRow[] {
  const query = 'SELECT host, queued FROM hosts WHERE due_at <= ? AND queued < ? ORDER BY due_at LIMIT ?';
  const hosts = sql.rows<{ host: string; queued: number }>(query, now, MAX_QUEUED_PER_HOST, most);
  const rows: UrlRow[] = [];
  for (const [at, { host, queued }] of hosts.entries()) {
    const share = Math.min(MAX_QUEUED_PER_HOST - queued, Math.ceil((most - rows.length) / (hosts.length - at)));
    rows.push(...selectUrls(sql, 'WHERE host = ? AND due_at <= ? ORDER BY due_at LIMIT ?', host, now, share));
  }
  return rows;
}

/** Gives tickets above `taken` to at most `most` due URLs, and returns how many. */
export function ticketDue(sql: Sql, planning: Planning, now: number, most: number, taken: number): number {
  const room = Math.min(most, MAX_QUEUED - queuedIn(sql));
  // A due time may be from an earlier plan.
  const rows = room > 0 ? dueRows(sql, now, room).filter((row) => planUrl(sql, row, planning) <= now) : [];
  if (rows.length === 0) return 0;
  let ticket = Math.max(taken, readFact<number>(sql, 'ticket') ?? 0);
  for (const { key } of rows) sql.run('UPDATE urls SET ticket = ?, due_at = NULL WHERE key = ?', ++ticket, key);
  writeFact(sql, 'ticket', ticket);
  return rows.length;
}

function ticketedUrlOf(row: UrlRow): TicketedUrl[] {
  if (row.ticket === null || row.line === null) return [];
  const { ticket } = row;
  const line: LogLine = JSON.parse(row.line);
  // The redirects that once led here have visits of their own.
  const { chain, ...entry } = entryOf(line);
  if (row.role === 'failed') return [{ ticket, entry: { ...entry, isNew: true }, failedFor: line.reason }];
  const { resources, unreadValues, ...version } = recordOf(line);
  const needsBrowser = wentThroughBrowser(line) || undefined;
  const state: VisitState | undefined = row.state ? JSON.parse(row.state) : undefined;
  return [
    {
      ticket,
      entry: { ...entry, isSchemeGuessed: undefined, needsBrowser, revisit: { version, state } },
    },
  ];
}

export const ticketedAfter = (sql: Sql, taken: number, most: number): TicketedUrl[] =>
  selectUrls(sql, 'WHERE ticket > ? ORDER BY ticket LIMIT ?', taken, most).flatMap(ticketedUrlOf);

/** For URLs that the frontier took, and has neither visited nor still holds. They wait one more interval. */
export function takeBackTickets(sql: Sql, taken: number, now: number): void {
  sql.run('UPDATE urls SET ticket = NULL, visited_at = ? WHERE ticket <= ?', now, taken);
}
