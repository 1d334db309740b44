import type { Refusal, SkipReason } from './outcome.ts';
import type { EarlierPointer, PageRecord } from './record.ts';
import type { VisitState } from './revisit.ts';
import { fingerprint, normalForm } from './url/index.ts';

/** A page that a rule's `next` led to is read by that rule, even if it does not match. */
export interface Paging {
  /** The rule's first pattern, which names it. */
  readonly match: string;
  /** What the pattern had captured on the first page. */
  readonly parts: Readonly<Record<string, string>>;
}

/** How a URL was reached and is asked for. A page record begins with the same fields. */
export type Provenance = Pick<PageRecord, 'url' | 'depth' | 'via' | 'anchor' | 'seed' | 'post'>;

/** What only some entries carry. It is logged with the outcome, so that an entry can be queued again as it was. */
export interface Carried {
  /** A page, unless it says otherwise. The targets of a seed's redirects are seeds too. */
  readonly kind?: 'seed' | 'sitemap' | 'asset' | 'check' | undefined;
  /** A seed that was typed with no scheme, and may be tried in other spellings. */
  readonly isSchemeGuessed?: true | undefined;
  /** The fingerprints of the redirects that led here. */
  readonly chain?: readonly string[] | undefined;
  readonly paging?: Paging | undefined;
  /** It was found by way of a revisit, or put in once those had begun. It is no part of the first round. */
  readonly isNew?: true | undefined;
}

/** The parts of a host's queue, in the order in which they are taken. */
export const BANDS = ['preferred', 'normal', 'deferred'] as const;
export type Band = (typeof BANDS)[number];

/** The lower it is, the sooner the entry is taken. */
export const bandNumberOf = ({ band = 'normal' }: Pick<QueueEntry, 'band'>): number => BANDS.indexOf(band);

/** What a worker needs to know of a URL to revisit it. */
export interface DueVisit {
  /** The latest version, less what is large and not compared. */
  readonly version: LoggedRecord;
  /** Undefined before the first revisit. */
  readonly state?: VisitState | undefined;
}

/** What an entry holds only while it waits. */
export interface Transient {
  /** `normal`, unless it says otherwise. */
  readonly band?: Band | undefined;
  /** Its latest record in a baseline and, if that is a revisit, the one with the body. */
  readonly prior?: readonly EarlierPointer[] | undefined;
  /** The crawl has a version of it, and asks again to see whether that has changed. */
  readonly revisit?: DueVisit | undefined;
  /** Its URL was fetched earlier in its chain of redirects, and this fetch supersedes that one. */
  readonly isRefetch?: true | undefined;
  /** It waits in its host's lane for renderers. */
  readonly needsBrowser?: true | undefined;
  /** As a possible trap: a hint or a page with nothing new led to it, it was sent to the back, or it must be fetched. */
  readonly standing?: 'doubted' | 'postponed' | 'trusted' | undefined;
  readonly attempts?: number | undefined;
  /** How many workers died holding it. */
  readonly strikes?: number | undefined;
}

/** A URL that waits in the frontier. */
export interface QueueEntry extends Provenance, Carried, Transient {}

/** A URL that is due, with the number under which the schedule sends it to the frontier. */
export interface TicketedUrl {
  readonly ticket: number;
  readonly entry: QueueEntry;
  /** Set for a URL that has only ever failed. It has no version to compare with, and is tried as if by `weft retry`. */
  readonly failedFor?: PageRecord['reason'];
}

/** A link that asks to be queued. */
export interface Candidate extends QueueEntry {
  /** Set if a step has already turned it down. */
  readonly refusal?: Refusal | undefined;
  readonly isInSitemap?: true | undefined;
}

/** A page record as it is logged. `carried`, `link` and `visited` are Weft's own, and no export shows them. */
export interface LoggedRecord extends PageRecord {
  readonly carried?: Carried;
  /** What else is needed to judge a link again. `refusedFor` is a step's reason, such as `nofollow`. */
  readonly link?: {
    readonly refusedFor?: SkipReason | undefined;
    readonly isInSitemap?: true | undefined;
    readonly trapGroup?: string;
    /** It had been queued, and was dropped from there. */
    readonly isDropped?: true | undefined;
  };
  /** The rules that the page was read by, so that an export can tell when they have changed. */
  readonly ruled?: { readonly stamp: string; readonly paging?: Paging };
  /** Set on the line of a revisit. */
  readonly visited?: VisitState;
}

/** What a log line keeps of an entry. `entryOf` reverses it. */
export function loggedFieldsOf(entry: QueueEntry): Provenance & Pick<LoggedRecord, 'carried'> {
  const { url, depth, seed, via, anchor, post, kind, isSchemeGuessed, chain, paging, isNew } = entry;
  const carried: Record<keyof Carried, unknown> & Carried = { kind, isSchemeGuessed, chain, paging, isNew };
  const carries = Object.values(carried).some((value) => value !== undefined);
  return { url, depth, seed, via, anchor, ...(post && { post }), ...(carries && { carried }) };
}

/** Lines from before `carried` was logged show the kind only in these ways. */
function kindOf({ asset, external, reason, detail }: LoggedRecord): Carried['kind'] {
  if (asset) return 'asset';
  if (external) return 'check';
  return reason === 'seed-limit' && detail === 'a sitemap' ? 'sitemap' : undefined;
}

/** The entry that a logged record came from. */
export function entryOf(record: LoggedRecord): QueueEntry {
  const { url, depth, via, anchor, seed, post, carried, ruled } = record;
  const rest = carried ?? { kind: kindOf(record), paging: ruled?.paging };
  return { url, depth, via, anchor, seed, ...(post && { post }), ...rest };
}

/** Whether a URL names a file that can only be meant as a sitemap or feed. */
export const isSitemapFile = (url: string): boolean => /\.(xml|gz|txt|rss|atom)(\?|$)/i.test(url);

/** What tells one request from another: its URL, and for a POST its body too. */
export const requestName = ({ url, post }: Pick<QueueEntry, 'url' | 'post'>): string =>
  post ? `POST ${normalForm(url)} ${post.contentType} ${post.body}` : url;

/** An entry's fingerprint. A sitemap that turns out to be a page must not use up that page's place in the seen set. */
export const keyOf = ({ url, kind, post }: Pick<QueueEntry, 'url' | 'kind' | 'post'>): string =>
  fingerprint(kind === 'sitemap' && !isSitemapFile(url) ? `sitemap:${url}` : requestName({ url, post }));
