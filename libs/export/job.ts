import type { PageRecord, UnreadableReason } from '../model/index.ts';
import type { Catalog } from '../search/catalog/index.ts';
import type { CrawlFolder } from '../storage/index.ts';
import type { KeptNames } from './names.ts';

/** A record must pass every filter that is given, and passes one by matching any of its values. */
export interface ExportOptions {
  /** One of `EXPORT_FORMATS`. */
  readonly format: string;
  /** Such as `200`, `4xx` and `200-299`. */
  readonly status?: readonly string[];
  /** Such as `text/html`, `html` and `image/*`. */
  readonly type?: readonly string[];
  readonly host?: readonly string[];
  readonly reason?: readonly string[];
  readonly include?: readonly string[];
  /** Drops a record that matches any of these patterns. */
  readonly exclude?: readonly string[];
  /** A cursor or a time, as the flag takes them. */
  readonly since?: string;
  /** A time, as the flag takes it. */
  readonly at?: string;
  readonly indexable?: boolean;
  readonly unique?: boolean;
  /** With `unique`: the index's groups, which take in near-duplicates. */
  readonly placeAmongCopies?: Catalog['placeAmongCopies'];
  readonly skipped?: boolean;
  readonly text?: boolean;
  readonly markdown?: boolean;
  /** A field that is a list, such as `products` or `products.sizes`. Each of its items becomes a row. */
  readonly rows?: string;
  readonly columns?: readonly string[];
  readonly meta?: boolean;
  /** In characters. */
  readonly chunkSize?: number;
  readonly names?: 'title' | 'url';
  readonly select?: string;
  readonly remove?: readonly string[];
  readonly relativeLinks?: boolean;
  /** Keeps the folder in step, in place of writing it anew. */
  readonly sync?: boolean;
  /** Ends the export with the signal's reason, and removes its draft. */
  readonly signal?: AbortSignal;
}

/** Why nothing of a URL is in an export. The first ones are the filters that it did not pass. */
export type LeftOutReason =
  | 'unchanged'
  | 'status'
  | 'type'
  | 'host'
  | 'reason'
  | 'include'
  | 'exclude'
  | 'not-indexable'
  | 'copy'
  | 'index-copy'
  | 'skipped'
  | 'no-response'
  | 'redirect'
  | 'http-error'
  | 'post'
  | 'other-type'
  | 'empty'
  | 'no-rows'
  | 'in-the-way'
  | UnreadableReason;

/** What a format is given. */
export interface ExportJob {
  readonly folder: CrawlFolder;
  readonly options: ExportOptions;
  /** Undefined for a stream. */
  readonly path: string | undefined;
  /** Set where the folder already holds files of these pages. */
  readonly keptNames?: KeptNames;
  /** The records that pass the filters, each URL once. Each call reads the logs, and counts reasons, anew. */
  records(): AsyncIterable<PageRecord>;
  /** To be called for each record, row or file that is written. */
  count(): void;
  /** To be called for each record of which nothing is written. */
  leaveOut(reason: LeftOutReason): void;
  /** To be called for each record that is written without all of the text that was asked for. */
  noteIncomplete(reason: UnreadableReason): void;
}

export type Chunks = AsyncIterable<string | Buffer>;

export interface ExportedFile {
  /** Relative to the destination, safe on every system and unlike every other. */
  readonly name: string;
  readonly content: string | Buffer | AsyncIterable<Buffer>;
  /** The page that it was made from. A page's files come one after another. */
  readonly record: PageRecord;
  /** Equal for two files that say the same, where their bytes may still differ. */
  readonly version?: string;
}
