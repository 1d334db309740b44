/** Keeps a crawl that goes on from growing: it rewrites the logs, applies retention, and frees WARC files. */
export { type CompactionReport, type CompactionRequest, compact } from './compact.ts';
export { isCompactionDue } from './due.ts';
export { limitsVersions, type Retention } from './retention.ts';
export { removeRetired } from './retire.ts';
