import type { EarlierPointer } from './record.ts';
import { fingerprint } from './url/index.ts';

/** The rule whose `next` led to a page that it does not match, by its first pattern, and the parts that it had found. */
export interface Paging {
  readonly match: string;
  readonly parts: Readonly<Record<string, string>>;
}

/** A URL that waits, and what it carries. */
export interface QueueEntry {
  readonly url: string;
  readonly depth: number;
  readonly via: string | null;
  readonly anchor: string | null;
  readonly seed: string;
  /** A page, unless it says otherwise. The targets of a seed's redirects are seeds too. */
  readonly kind?: 'seed' | 'sitemap' | 'asset' | 'check' | undefined;
  /** A seed that was typed with no scheme. */
  readonly bare?: true | undefined;
  /** Its latest record in a baseline and, if that is a revisit, the one with the body. */
  readonly prior?: readonly EarlierPointer[] | undefined;
  /** The fingerprints of the redirects that led here. */
  readonly chain?: readonly string[] | undefined;
  /** Its URL was fetched earlier in its chain, and this fetch supersedes that one. */
  readonly again?: true | undefined;
  readonly paging?: Paging | undefined;
  readonly attempts?: number | undefined;
  /** The workers that died holding it. */
  readonly strikes?: number | undefined;
}

/** Whether a URL names a file that can only be meant as a sitemap or feed. */
export const isSitemapFile = (url: string): boolean => /\.(xml|gz|txt|rss|atom)(\?|$)/i.test(url);

/** An entry's fingerprint. A sitemap that turns out to be a page must not use up that page's place in the seen set. */
export const keyOf = ({ url, kind }: Pick<QueueEntry, 'url' | 'kind'>): string =>
  fingerprint(kind === 'sitemap' && !isSitemapFile(url) ? `sitemap:${url}` : url);
