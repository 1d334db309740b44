// The package's entry. Every name here is public, and docs/extending.md describes it.

export type { PageMetadata } from '../../libs/content/metadata/index.ts';
export type { ChangeReport, PageHistory } from '../../libs/control/changes/index.ts';
export type { ExportSummary } from '../../libs/export/index.ts';
export type { Link, Page, PageChange, PageStep, Plugin } from '../../libs/extensions/plugins/index.ts';
export type { PageRecord } from '../../libs/model/index.ts';
export type { SearchHit } from '../../libs/search/catalog/index.ts';
export { type Crawl, type CrawlOptions, type CrawlSummary, crawl } from './crawl.ts';
export { openCrawl, type StoredCrawl } from './stored.ts';
