// The package's entry. Every name here is public, and docs/extending.md describes it.

export type { Link, Page, PageChange, PageStep, Plugin } from '../../libs/extensions/plugins/index.ts';
export type { PageRecord } from '../../libs/model/index.ts';
export { type Crawl, type CrawlOptions, type CrawlSummary, crawl } from './crawl.ts';
export { openCrawl, type StoredCrawl } from './stored.ts';
