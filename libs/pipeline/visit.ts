import type { Response } from '../http/fetch/index.ts';
import type { Outcome, PageRecord, Paging, QueueEntry, SkipReason } from '../model/index.ts';
import type { EarlierResponse, PackedRecord, Revisit } from '../storage/index.ts';
import type { Turn } from './turn.ts';

/** A URL that a page leads to. */
export interface FoundLink {
  readonly url: string;
  readonly anchor?: string | null;
  /** Where its entry differs from a plain link's, which lies one level below its page. */
  readonly carries?: Partial<QueueEntry>;
  /** A sitemap lists it. */
  readonly listed?: true;
  /** Why it is not followed, if the page says so. */
  readonly barred?: SkipReason;
  /** The detail of that reason. */
  readonly why?: string;
}

/** What a page's log line says of the rules that it was read by, so that an export can tell when they have changed. */
export interface Ruled {
  readonly ruled?: { readonly stamp: string; readonly paging?: Paging };
}

/** One URL on its way through the chains. */
export interface Visit {
  readonly entry: QueueEntry;
  /** A seed shows only in its response that it is a sitemap. */
  readonly kind: 'page' | 'sitemap' | 'robots';
  /** For the request, by lower-case name. */
  readonly headers: Readonly<Record<string, string>>;
  readonly response: Response | undefined;
  /** The body, decompressed. */
  readonly content: Buffer | undefined;
  readonly links: readonly FoundLink[];
  /** What the page's record will say. */
  readonly record: Partial<PageRecord> & Ruled;
  /** Its response in a baseline, and how it is known to be the same still. */
  readonly earlier: EarlierResponse | undefined;
  readonly unchanged: Revisit['profile'] | undefined;
  readonly warc: readonly PackedRecord[];
  /** Once set, what is left of prefetch, fetch and extract is passed over. */
  readonly outcome: Outcome | undefined;
}

/** What a step changes. Its `record` adds to the visit's; all else replaces. */
export type VisitChange = Partial<Omit<Visit, 'entry'>>;

export type Step = (visit: Visit, turn: Turn) => VisitChange | undefined | Promise<VisitChange | undefined>;

export type Chains = Readonly<Record<'prefetch' | 'fetch' | 'extract' | 'write' | 'postprocess', readonly Step[]>>;

export const newVisit = (entry: QueueEntry): Visit => ({
  entry,
  kind: entry.kind === 'sitemap' ? 'sitemap' : 'page',
  headers: {},
  response: undefined,
  content: undefined,
  links: [],
  record: {},
  earlier: undefined,
  unchanged: undefined,
  warc: [],
  outcome: undefined,
});

export const changed = (visit: Visit, change: VisitChange | undefined): Visit =>
  change
    ? { ...visit, ...change, record: change.record ? { ...visit.record, ...change.record } : visit.record }
    : visit;
