import type { PageRecord } from '../../model/index.ts';
import type { PackedRecord } from '../warc/index.ts';

/** A refusal is a link that was never queued. robots.txt and sitemaps are archived, but are not pages. */
export type LogKind = 'page' | 'refusal' | 'robots' | 'sitemap';

/** The lease under which a line was written. `leasedAt` is Redis's clock in microseconds, and orders a URL's lines. */
export interface LeaseStamp {
  readonly lease: string;
  readonly leasedAt: number;
}

/** A line of a page log. `key` is the URL's fingerprint. */
export type LogLine = PageRecord & LeaseStamp & { readonly kind: LogKind; readonly key: string };

/** What became of one URL, on its way to storage: a log line, and the WARC records that it will point to. */
export interface Capture {
  readonly kind: LogKind;
  readonly key: string;
  readonly record: PageRecord;
  /** Stored together and in this order. Empty where no response came. */
  readonly records: readonly PackedRecord[];
}

export function recordOf({ kind, key, lease, leasedAt, ...record }: LogLine): PageRecord {
  return record;
}
