import type { SpoolFile } from '../base/bytes/index.ts';
import type { Caution } from '../content/index.ts';
import type { Response } from '../http/fetch/index.ts';
import type { Candidate, LoggedRecord, Outcome, QueueEntry } from '../model/index.ts';
import type { EarlierResponse, PackedRecord, Revisit } from '../storage/index.ts';
import type { RequestOptions } from './request.ts';

/** A URL that a page leads to. */
export interface FoundLink extends Pick<Candidate, 'url' | 'refusal' | 'isInSitemap' | 'needsBrowser'> {
  readonly anchor?: string | null;
  readonly caution?: Caution | undefined;
  readonly isNofollow?: true | undefined;
  /** Set for all but the plain links of a page: where its entry differs from one that lies a level below the page. */
  readonly carries?: Partial<QueueEntry>;
}

/** One URL on its way through the chains. */
export interface Visit {
  readonly entry: QueueEntry;
  /** A seed shows only in its response that it is a sitemap. A revisit that brings no version becomes a `visit`. */
  readonly kind: 'page' | 'sitemap' | 'robots' | 'visit';
  readonly request: RequestOptions;
  readonly response: Response | undefined;
  /** The body, decompressed. Of more than 50 MiB, only the start. Once the page is rendered, its DOM. */
  readonly content: Buffer | undefined;
  /** All of the content, where it is so large that it lies on disk. */
  readonly wholeContent: SpoolFile | undefined;
  readonly links: readonly FoundLink[];
  /** What the page's record will say. */
  readonly record: Partial<LoggedRecord>;
  /** Set if the page is as a baseline or its latest version has it. `profile` says how that is known. */
  readonly unchanged: { readonly earlier: EarlierResponse; readonly profile: Revisit['profile'] } | undefined;
  /** Why a script or data did not come, if the page was rendered without it. */
  readonly failedLoad?: string | undefined;
  readonly warc: readonly PackedRecord[];
  /** Once set, what is left of prefetch, fetch and extract is passed over. */
  readonly outcome: Outcome | undefined;
}

/** What a step changes. Its `record` adds to the visit's; all else replaces. */
export type VisitChange = Partial<Omit<Visit, 'entry'>>;

const requestOf = ({ post }: QueueEntry): RequestOptions =>
  post ? { headers: { 'content-type': post.contentType }, body: Buffer.from(post.body) } : {};

export const newVisit = (entry: QueueEntry): Visit => ({
  entry,
  kind: entry.kind === 'sitemap' ? 'sitemap' : 'page',
  request: requestOf(entry),
  response: undefined,
  content: undefined,
  wholeContent: undefined,
  links: [],
  record: {},
  unchanged: undefined,
  warc: [],
  outcome: undefined,
});

export function changed(visit: Visit, change: VisitChange | undefined): Visit {
  if (!change) return visit;
  return { ...visit, ...change, record: change.record ? { ...visit.record, ...change.record } : visit.record };
}
