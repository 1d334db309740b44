// How far each page log is indexed, and who works on which part. It is kept beside the pages, and so is lost with them.
import type { LogOffsets, LogSpan, StoredFile } from '../../storage/index.ts';
import { OpenSearchError } from './errors.ts';
import type { CrawlIndexes } from './indexes.ts';
import { type Found, readAll, writeAll } from './requests.ts';

/** The most that one search gives. The next indexer to start finds the rest. */
const MAX_LISTED = 10_000;

/** A stretch of a log that was handed out and is not indexed yet. */
export interface Claim {
  readonly start: number;
  readonly end: number;
  /** The id of an indexer. Null once it is given back. */
  readonly owner: string | null;
}

export interface LogProgress {
  /** All before it is indexed, but for the claims. */
  readonly handedOut: number;
  readonly claims: readonly Claim[];
}

/** A log's progress, and what a change to it must name so that it fails if another came first. */
export interface ReadProgress extends LogProgress {
  readonly file: string;
  readonly read?: Pick<Found<never>, '_seq_no' | '_primary_term'>;
}

/** Before this offset nothing is left to do. */
const doneUpTo = ({ handedOut, claims }: LogProgress): number =>
  Math.min(handedOut, ...claims.map(({ start }) => start));

/** The progress of a crawl's logs in one epoch of its indexes. */
export class ProgressTable implements LogOffsets {
  readonly epoch: string;
  hasListed = false;
  private readonly indexes: CrawlIndexes;
  /** As last seen. Progress never goes back, so a log that was done need not be asked about until it grows. */
  private readonly known = new Map<string, ReadProgress>();

  constructor(indexes: CrawlIndexes, epoch: string) {
    this.indexes = indexes;
    this.epoch = epoch;
  }

  get(file: string): number {
    return doneUpTo(this.of(file));
  }

  of(file: string): ReadProgress {
    return this.known.get(file) ?? { file, handedOut: 0, claims: [] };
  }

  /** The bytes of these spans that are not indexed yet. */
  bytesLeftIn(spans: readonly LogSpan[]): number {
    let bytes = 0;
    for (const { file, end } of spans) {
      const { handedOut, claims } = this.of(file);
      bytes += Math.max(0, end - handedOut);
      for (const claim of claims) bytes += claim.end - claim.start;
    }
    return bytes;
  }

  /** Brings itself up to date for these logs, and deletes what it knew of logs that a compaction has removed. */
  async load(logs: readonly StoredFile[]): Promise<void> {
    const { connection, state: index } = this.indexes;
    const present = new Set(logs.map(({ file }) => file));
    const gone = [...this.known.keys()].filter((file) => !present.has(file));
    const deletions = gone.map((file) => ({ index, id: this.idOf(file), version: Number.MAX_SAFE_INTEGER }));
    await writeAll(connection, deletions);
    for (const file of gone) this.known.delete(file);
    await this.read(logs.filter(({ file, size }) => this.get(file) < size).map(({ file }) => file));
  }

  /**
   * Learns of the logs that earlier indexers worked on, so that `load` can delete the progress of those that are gone.
   * That needs a view taken after this, since an older one may lack a new log.
   */
  async list(): Promise<void> {
    const { connection, state: index } = this.indexes;
    // The index's other documents are tombstones, which name a lease.
    const body = { query: { bool: { must_not: { exists: { field: 'lease' } } } }, _source: false, size: MAX_LISTED };
    const { hits } = await connection.ask<{ hits: { hits: { _id: string }[] } }>((client) =>
      client.search({ index, body }),
    );
    const prefix = this.idOf('');
    const files = hits.hits.filter(({ _id }) => _id.startsWith(prefix)).map(({ _id }) => _id.slice(prefix.length));
    await this.read(files);
    this.hasListed = true;
  }

  async reload(file: string): Promise<ReadProgress> {
    await this.read([file]);
    return this.of(file);
  }

  /** False if the log's progress is no longer `before`. */
  async replace(before: ReadProgress, body: LogProgress): Promise<boolean> {
    const { file, read } = before;
    const { connection, state: index } = this.indexes;
    const condition = read
      ? { if_seq_no: read._seq_no, if_primary_term: read._primary_term }
      : { op_type: 'create' as const };
    try {
      const written = await connection.ask<Found<never>>((client) =>
        client.index({ index, id: this.idOf(file), body, require_alias: true, ...condition }),
      );
      this.remember(file, body, written);
      return true;
    } catch (error) {
      if (error instanceof OpenSearchError && error.failure.status === 409) return false;
      throw error;
    }
  }

  private async read(files: readonly string[]): Promise<void> {
    const { connection, state } = this.indexes;
    const ids = files.map((file) => this.idOf(file));
    const found = await readAll<LogProgress>(connection, state, ids, true);
    for (const file of files) {
      const document = found.get(this.idOf(file));
      if (document) this.remember(file, document._source, document);
      else this.known.delete(file);
    }
  }

  private remember(file: string, progress: LogProgress, { _seq_no, _primary_term }: Found<unknown>): void {
    this.known.set(file, { ...progress, file, read: { _seq_no, _primary_term } });
  }

  private idOf(file: string): string {
    return `${this.epoch} ${file}`;
  }
}
