/** Compaction with what it must ask of Redis and of the crawl's followers. */
export { type CompactionSummary, compactNow, detachCrawl } from './on-request.ts';
export { compactLogs, retentionOf } from './run.ts';
