/** What a continuous crawl has found, for the commands, the library, the console and the webhook. */
export { diffVersions } from './diff.ts';
export { ChangeReader, type ChangeReport, type PageHistory, reportWithoutDiff } from './reader.ts';
