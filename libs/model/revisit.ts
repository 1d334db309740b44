/** The intervals between a URL's visits, by whether it changed in them. Old ones fade, so the numbers are not whole. */
export interface ChangeHistory {
  readonly changes: number;
  readonly changedMs: number;
  readonly unchangedMs: number;
}

/** `unconfirmed`: the page seems gone, moved or emptied, and the next visit decides. `trouble`: the visit tells nothing. */
export type Finding = 'changed' | 'unchanged' | 'unconfirmed' | 'trouble';

/** All that revisits have learned of a URL. Each one logs it whole, so only the latest line is needed. */
export interface VisitState {
  readonly at: number;
  readonly found: Finding;
  /** Why the visit was trouble, or what is unconfirmed. */
  readonly detail?: string | undefined;
  /** When the latest version was last known to be current. */
  readonly confirmedAt: number;
  readonly history: ChangeHistory;
  /** Of the latest version's compared text. */
  readonly hash?: string | undefined;
  /** The request headers that ask whether it has changed. */
  readonly conditions?: Readonly<Record<string, string>> | undefined;
  /** The answer that becomes a version if it comes again. */
  readonly suspicion?: string | undefined;
  /** Workers died each time that they tried it, so it is not visited again. */
  readonly isFatal?: true | undefined;
  /** How many visits in a row have settled nothing. */
  readonly misses?: number | undefined;
}

/** What the schedule holds, in a few numbers. */
export interface ScheduleSummary {
  /** URLs that will be visited again. */
  readonly scheduled: number;
  /** Of those, the ones whose time has come. */
  readonly overdue: number;
  readonly nextDueAt: string | null;
  /** The revisits that their intervals come to. */
  readonly plannedPerDay: number;
}
