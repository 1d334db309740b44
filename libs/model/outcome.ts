/** The closed set of words for what became of a URL. Logs, counters, exports and docs all use them. */

export const SKIP_REASONS = {
  scheme: 'The link is not http or https.',
  'out-of-scope': 'No seed covers it under --scope.',
  excluded: 'It matches an --exclude pattern.',
  'not-included': 'It matches no --include pattern.',
  'url-too-long': 'A trap: the URL is too long.',
  'body-too-long': 'The body of the POST that a rule built is over 16 KiB.',
  'too-many-segments': 'A trap: the path has too many segments.',
  'too-many-parameters': 'A trap: the query has too many parameters.',
  'repeating-segments': 'A trap: the path repeats itself.',
  trap: 'URLs of its shape gave nothing new; see --not-trap.',
  'max-depth': 'It lies deeper than --max-depth.',
  nofollow: 'Only pages that say nofollow link to it.',
  'on-error-page': 'Only pages that answered 4xx link to it.',
  'not-in-sitemap': 'It is a link, and --sitemaps only follows none.',
  unmatched: 'No rule leads to it; see --unmatched.',
  logout: 'It could end the session: a logout link, or the login page.',
  action: 'Following it could change something on the site; see --follow-actions.',
  plugin: 'A plug-in turned it down.',
  'seed-limit': 'Its seed has all the pages that --max-pages-per-seed allows.',
  'page-limit': 'A crawl that goes on with --recrawl has all the pages that --max-pages allows.',
  'next-spelling': 'A bare domain did not answer this way, and was tried in another.',
  'in-baseline': 'An earlier crawl fetched it, and --revisit seeds fetches only what is new.',
  blocked: 'Its host is named by --block.',
  robots: 'robots.txt forbids it.',
  'crawl-delay': 'robots.txt asks for a longer delay than --max-crawl-delay.',
  'private-address': 'Its address is private, loopback or link-local; see --allow-private.',
} as const;

export const FAIL_REASONS = {
  'no-such-host': 'The host name does not exist.',
  'dns-error': 'The name server gave no answer.',
  'connection-failed': 'No connection could be made.',
  'connection-lost': 'The connection closed before a response came.',
  timeout: 'No response came within --timeout.',
  'bad-certificate': 'The TLS certificate is not trusted; see --insecure.',
  'tls-error': 'The TLS handshake failed.',
  'bad-response': 'What came back is not HTTP, or its headers are too large.',
  undecodable: 'The body is compressed in a way that cannot be undone. It is stored as it came.',
  'proxy-failed': 'Its proxy stayed dead, or refused its password. The site was not reached.',
  throttled: 'The server kept answering 429.',
  'server-error': 'The server kept answering 5xx.',
  'robots-unreachable': 'robots.txt kept answering 429 or 5xx.',
  'bot-check': 'A check for bots kept coming in its place, or in that of robots.txt. Weft does not try to pass one.',
  'redirect-loop': 'Its redirects go round in a circle.',
  'too-many-redirects': 'It is the last of too many redirects in a row.',
  'login-wall': 'It kept asking for a login, even straight after one.',
  'render-timeout': 'Its scripts kept the browser busy for all of --timeout.',
  'tab-crashed': "It crashed the browser's tab twice, as by using too much memory.",
  'browser-died': 'The browser died each time that it had this page open.',
  'step-error': 'A step of the worker or of a plug-in threw or hung on this page.',
  'kills-worker': 'Workers died each time they tried this page on its own.',
} as const;

export type SkipReason = keyof typeof SKIP_REASONS;
export type FailReason = keyof typeof FAIL_REASONS;

/** Why a link is not queued. */
export interface Refusal {
  readonly reason: SkipReason;
  readonly detail?: string;
  /** No other link to the same URL gets it queued later. */
  readonly isFinal?: true | undefined;
}

export type Outcome =
  | { readonly outcome: 'fetched' }
  /** It goes back to the queue, for a renderer. */
  | { readonly outcome: 'handed-over' }
  /** It goes to the back of the queue, as a possible trap. */
  | { readonly outcome: 'postponed' }
  | { readonly outcome: 'skipped'; readonly reason: SkipReason; readonly detail?: string }
  | { readonly outcome: 'failed'; readonly reason: FailReason; readonly detail?: string }
  | {
      readonly outcome: 'deferred';
      readonly reason: FailReason;
      readonly waitMs: number;
      /** False when the trouble is plainly the host's, so that the URL keeps its retries. */
      readonly costsAttempt: boolean;
    };

/** False where the URL goes back to the queue. */
export const isFinalOutcome = (
  given: Outcome,
): given is Extract<Outcome, { outcome: 'fetched' | 'skipped' | 'failed' }> =>
  given.outcome === 'fetched' || given.outcome === 'skipped' || given.outcome === 'failed';

const MAX_DETAIL = 500;

/** A detail as it is stored. Going by way of bytes mends a character that the cut has split. */
export const shortDetail = (detail: string): string => Buffer.from(detail.slice(0, MAX_DETAIL)).toString();
