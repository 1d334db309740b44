import { isHttp, pathOf, resolveLink } from '../../model/index.ts';

export interface SitemapEntry {
  readonly url: string;
  readonly kind: 'page' | 'sitemap';
}

/** Takes a sitemap's text piece by piece, and gives the entries that each piece completes. */
export type EntryReader = (text: string) => SitemapEntry[];

/** The longest address that is read. The protocol allows 2,048 characters. */
export const MAX_ADDRESS_LENGTH = 16 * 1024;

/** Some sites list their sitemaps as if they were pages. */
const SITEMAP_NAME = /^(?=[^?]*sitemap)[^?]*\.xml(?:\.gz)?(?:\?|$)/i;

export const isAbsolute = (address: string): boolean => /^\s*https?:\/\//i.test(address);

/** The entry for an address as a sitemap wrote it, or none when it is no web address. */
export function entryOf(address: string, base: string, kind: SitemapEntry['kind']): SitemapEntry[] {
  if (address.length > MAX_ADDRESS_LENGTH) return [];
  const href = address.trim();
  const lacksScheme = !isAbsolute(href) && href.startsWith(`${base.split('/')[2]}/`);
  const url = href && resolveLink(lacksScheme ? `//${href}` : href, base);
  if (!url || !isHttp(url)) return [];
  // Copied, since a slice would keep the whole piece of text alive.
  return [{ url: Buffer.from(url).toString(), kind: SITEMAP_NAME.test(pathOf(url)) ? 'sitemap' : kind }];
}

/** Hears of each entry whose listing says when it was modified, in milliseconds. */
export type DateListener = (entry: SitemapEntry, modifiedAt: number) => void;

const DAY_MS = 86_400_000;

/** The end of the day, minute or second that a W3C or RSS date names. NaN for any other text. */
export function endOfDate(written: string): number {
  const text = written.trim();
  const hasTime = /\d:\d\d/.test(text);
  const lacksZone = /^\d{4}-\d\d-\d\d[T ][\d:.]+$/.test(text);
  const start = /\d{4}/.test(text) ? Date.parse(lacksZone ? `${text.replace(' ', 'T')}Z` : text) : Number.NaN;
  if (!hasTime) return start + DAY_MS - 1;
  return start + (/\d:\d\d:\d\d/.test(text.replace(/[+-]\d\d:\d\d$/, '')) ? 999 : 59_999);
}
