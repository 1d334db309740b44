import type { FailReason, SkipReason } from './outcome.ts';
import type { UnreadableReason } from './unreadable.ts';
import { fingerprint } from './url/index.ts';

export interface WarcPointer {
  /** Relative to the crawl's folder. */
  readonly file: string;
  readonly offset: number;
  readonly length: number;
}

/** A record in an earlier crawl, named as it was then and told apart by its id. */
export interface EarlierPointer extends WarcPointer {
  readonly crawl: string;
  readonly id: string;
}

/** The body of a POST that a rule queued. */
export interface Post {
  readonly contentType: 'application/json' | 'application/x-www-form-urlencoded';
  readonly body: string;
}

/** The values of one field on one page that its `type` could not read, and that are null. */
export interface UnreadValues {
  /** Dotted, as in `products.price`. */
  readonly field: string;
  readonly reason: 'ambiguous' | 'unreadable';
  readonly count: number;
  /** The start of the first. */
  readonly example: string;
}

export const CHANGE_KINDS = ['added', 'changed', 'gone'] as const;
export type ChangeKind = (typeof CHANGE_KINDS)[number];

/** What became of one URL: a line of the JSONL export. */
export interface PageRecord {
  readonly url: string;
  readonly status: number | null;
  readonly outcome: 'fetched' | 'skipped' | 'failed';
  readonly reason: SkipReason | FailReason | null;
  readonly title: string | null;
  readonly depth: number;
  readonly seed: string;
  readonly via: string | null;
  readonly anchor: string | null;
  /** The media type, without parameters. */
  readonly contentType: string | null;
  readonly charset: string | null;
  /** The size of the body as it came. */
  readonly bytes: number;
  readonly truncated: boolean;
  /** Of the body as it came; equal to the record's WARC-Payload-Digest. */
  readonly digest: string | null;
  readonly fetchedAt: string | null;
  readonly ms: number | null;
  readonly location: string | null;
  readonly warc: WarcPointer | null;
  /** The rule or error behind the reason. */
  readonly detail?: string;
  /** Of the decompressed body, where it came compressed. Of the DOM, where the page was rendered. */
  readonly contentDigest?: string;
  /** Where the limit cut the decompressed body. Readers stop there too. */
  readonly contentCutAt?: number;
  /** Set where the bytes were plainly not the declared encoding. */
  readonly declaredCharset?: string;
  /** The URL that the page, or else its `Link` header, names as its own. */
  readonly canonical?: string;
  readonly noindex?: true;
  readonly nofollow?: true;
  /** The page has more links than the limit, and the rest were not followed. */
  readonly linksCut?: true;
  /** The media type of a document that the server labelled vaguely, as with `application/octet-stream`. */
  readonly readAs?: string;
  /** Why a document gives no text. */
  readonly unreadable?: UnreadableReason;
  /** Its title, text and links are those that a browser showed. */
  readonly rendered?: true;
  /** It was rendered only in part: it met a limit, or looks empty for want of the request that `detail` names. */
  readonly renderCut?: true;
  /** It was not rendered, and looks as if it should be. */
  readonly needsBrowser?: true;
  readonly dom?: WarcPointer;
  readonly screenshot?: WarcPointer;
  /** The responses to a rendered page's own requests, less those that an earlier page has stored. */
  readonly resources?: readonly WarcPointer[];
  /** Something that a page needs to display. */
  readonly asset?: true;
  /** The page has not changed since a baseline: `warc` is a revisit record, and the body is here. */
  readonly original?: EarlierPointer;
  /** A link that leaves the scope, and was only checked. */
  readonly external?: true;
  /** Set where the request was a POST. A URL has a record for each body that was sent to it. */
  readonly post?: Post | undefined;
  /** How this version differs from the one before it. Only a crawl with --recrawl has it, and not in its first round. */
  readonly change?: ChangeKind;
  readonly fields?: Readonly<Record<string, unknown>>;
  readonly unreadValues?: readonly UnreadValues[];
}

export const BLANK_RECORD: PageRecord = {
  url: '',
  status: null,
  outcome: 'skipped',
  reason: null,
  title: null,
  depth: 0,
  seed: '',
  via: null,
  anchor: null,
  contentType: null,
  charset: null,
  bytes: 0,
  truncated: false,
  digest: null,
  fetchedAt: null,
  ms: null,
  location: null,
  warc: null,
};

export const isSuccess = ({ status }: Pick<PageRecord, 'status'>): boolean =>
  status !== null && status >= 200 && status < 300;

export const isNotFound = ({ status }: Pick<PageRecord, 'status'>): boolean => status === 404 || status === 410;

/** A browser showed it, or its scripts made it a redirect. */
export const wentThroughBrowser = (record: Pick<PageRecord, 'status' | 'rendered' | 'location'>): boolean =>
  record.rendered === true || (isSuccess(record) && record.location !== null);

/** The site would not let the crawler in. */
export const isTurnedAway = ({ status, reason }: Pick<PageRecord, 'status' | 'reason'>): boolean =>
  reason === 'bot-check' || status === 401 || status === 403;

/** Among copies the least is preferred: -1 for a page that is its own canonical, 1 for one that names another, else 0. */
export function canonicalRank({ url, canonical }: { url: string; canonical?: string | undefined }): number {
  if (!canonical) return 0;
  return canonical === url || fingerprint(canonical) === fingerprint(url) ? -1 : 1;
}
