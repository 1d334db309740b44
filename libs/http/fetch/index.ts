/** One HTTP request at a time, read as a browser reads it, behind the address guard. */

export { createFetcher, type Fetcher, type FetcherSettings } from './fetcher.ts';
export { locationOf, retryAfterMs } from './headers.ts';
export type { FetchFailure, Request, Response } from './messages.ts';
