import type { ScheduleSummary, TicketedUrl } from '../../model/index.ts';
import type { CrawlFolder, UnsettledLeases } from '../../storage/index.ts';
import type { Sql, SqliteFile } from '../../storage/sqlite/index.ts';
import { readFact, writeFact } from '../facts.ts';
import { recrawlFileOf } from '../file.ts';
import { followLogs } from '../versions/follow.ts';
import { allowanceAt, type RevisitAllowance } from './allowance.ts';
import { NEVER, type Planning } from './due.ts';
import { takeHints } from './hints.ts';
import { planOf, type RecrawlPolicy } from './plan.ts';
import { planUnplanned, rateClassesIn, replanSome } from './replan.ts';
import { queuedIn, takeBackTickets, ticketDue, ticketedAfter } from './tickets.ts';

const DAY_MS = 86_400_000;
/** Bounds the time of one step, and of the script that takes its URLs. */
const MAX_BATCH = 500;

/** What a crawl's options mean for its schedule. */
export interface ScheduleTerms extends Pick<Planning, 'isWanted'> {
  readonly policy: RecrawlPolicy;
  /** It changes whenever the policy or `isWanted` does. */
  readonly stamp: string;
  /** The share of the day in which the crawl runs. */
  readonly openShare: number;
}

const planningIn = (sql: Sql, { policy, isWanted }: ScheduleTerms): Planning => ({
  plan: planOf(rateClassesIn(sql), policy),
  isWanted,
});

function summaryIn(sql: Sql, terms: ScheduleTerms, now: number): ScheduleSummary {
  const { urls, requestsPerMs } = planningIn(sql, terms).plan;
  const due = `SELECT count(*) FROM hosts JOIN urls USING (host) WHERE hosts.due_at <= ?1 AND urls.due_at <= ?1`;
  const nextDueAt = sql.value<number | null>('SELECT min(due_at) FROM hosts WHERE due_at < ?', NEVER);
  return {
    scheduled: urls,
    overdue: (sql.value<number>(due, now) ?? 0) + queuedIn(sql),
    nextDueAt: nextDueAt ? new Date(nextDueAt).toISOString() : null,
    plannedPerDay: Math.round(requestsPerMs * DAY_MS),
  };
}

/** A crawl's schedule, in `recrawl.sqlite`. Each call is one transaction or several, and may be cut off at any instant. */
export class Schedule {
  private readonly folder: CrawlFolder;
  private readonly file: SqliteFile;

  constructor(folder: CrawlFolder) {
    this.folder = folder;
    this.file = recrawlFileOf(folder);
  }

  /** Takes in the visits that were committed before the call. */
  follow(askUnsettled: UnsettledLeases, signal?: AbortSignal): Promise<void> {
    return followLogs(this.file, this.folder, askUnsettled, signal);
  }

  /** Works out some of the due times that are missing or out of date. True if more are left. */
  async plan(terms: ScheduleTerms): Promise<boolean> {
    const hadListing = await takeHints(this.file, this.folder);
    return this.file.write((sql) => {
      // What was never planned comes first, as the plan depends on all of it.
      const hasMore =
        planUnplanned(sql, planningIn(sql, terms)) || replanSome(sql, planningIn(sql, terms), terms.stamp);
      return hasMore || hadListing;
    });
  }

  /** What the frontier must be sent now, in order, if `taken` is the last ticket that it has. */
  takeDue(terms: ScheduleTerms, now: number, taken: number): Promise<TicketedUrl[]> {
    return this.file.write((sql) => {
      const planning = planningIn(sql, terms);
      const { tokens } = allowanceAt(now, readFact<RevisitAllowance>(sql, 'allowance'), planning.plan, terms.openShare);
      const spent = ticketDue(sql, planning, now, Math.min(MAX_BATCH, Math.floor(tokens)), taken);
      writeFact(sql, 'allowance', { tokens: tokens - spent, at: now });
      return ticketedAfter(sql, taken, MAX_BATCH);
    });
  }

  /** Call it after `follow`, if the frontier held nothing before that. */
  takeBackLost(now: number, taken: number): Promise<void> {
    return this.file.write((sql) => takeBackTickets(sql, taken, now));
  }

  summary(terms: ScheduleTerms, now: number): ScheduleSummary | undefined {
    return this.file.read(
      (sql) => summaryIn(sql, terms, now),
      () => undefined,
    );
  }

  close(): void {
    this.file.close();
  }
}
