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
