import type { LoggedRecord } from '../../model/index.ts';

/**
 * A refusal is a link that was never queued, or was dropped from the queue. robots.txt and sitemaps are archived, but
 * are not pages. A visit is a revisit that brought no new version, and is never the line that counts for its URL.
 */
export type LogKind = 'page' | 'refusal' | 'robots' | 'sitemap' | 'visit';

/** The lease under which a line was written. `leasedAt` is Redis's clock in microseconds, and orders a URL's lines. */
export interface LeaseStamp {
  readonly lease: string;
  readonly leasedAt: number;
}

/** A line of a page log. `key` is the URL's fingerprint. */
export type LogLine = LoggedRecord & LeaseStamp & { readonly kind: LogKind; readonly key: string };

/** The bytes of a page log from `start` up to `end`. */
export interface LogSpan {
  readonly file: string;
  readonly start: number;
  readonly end: number;
}

/** A line, and where it lies. */
export interface PlacedLine extends LogSpan {
  readonly line: LogLine;
}

/** When its request was made, in milliseconds. One that had none counts from its lease. */
export const timeOfLine = ({ fetchedAt, leasedAt }: LogLine): number =>
  fetchedAt ? Date.parse(fetchedAt) : leasedAt / 1000;

export const sizeOfSpans = (spans: readonly LogSpan[]): number =>
  spans.reduce((sum, { start, end }) => sum + end - start, 0);

export function recordOf({ kind, key, lease, leasedAt, carried, link, visited, ...record }: LogLine): LoggedRecord {
  return record;
}

/** Undefined for junk, which may happen to be JSON. A power cut can leave junk, but only after the committed lines. */
export function parseLine(text: string): LogLine | undefined {
  try {
    const line: LogLine = JSON.parse(text);
    const hasTexts = [line.kind, line.url, line.lease, line.outcome].every((field) => typeof field === 'string');
    return hasTexts && /^-?\d{1,19}$/.test(line.key) && Number.isSafeInteger(line.leasedAt) ? line : undefined;
  } catch {
    return undefined;
  }
}

/** Above any `leasedAt`. */
const REFUSAL_RANK = 2n ** 53n;

/**
 * Of a URL's lines, the one with the highest rank counts, and among equals the first in the logs. A later lease wins.
 * A refusal never hides what a lease did, and among refusals the earliest wins, since that one was counted.
 * But a URL that was dropped from the queue has left all that behind, so that line ranks as a lease's does.
 */
export const rankOf = ({ kind, leasedAt, link }: Pick<LogLine, 'kind' | 'leasedAt' | 'link'>): bigint =>
  kind === 'refusal' && !link?.isDropped ? REFUSAL_RANK - BigInt(leasedAt) : REFUSAL_RANK + 1n + BigInt(leasedAt);
