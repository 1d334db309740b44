export type { SitemapEntry } from './entry.ts';
export { MAX_SITEMAP_BYTES, MAX_SITEMAP_URLS, readSitemap, type SitemapReading } from './read.ts';
export { isSitemap, isUrlSet } from './sniff.ts';
