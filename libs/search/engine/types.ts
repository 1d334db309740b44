import type { LogLine, UnsettledLeases } from '../../storage/index.ts';
import type { SearchHit, SearchOptions } from '../catalog/index.ts';

export interface IndexProgress {
  /** The pages that this call has put into the index. */
  readonly indexed: number;
  readonly bytesLeft: number;
}

export interface CatchUpOptions {
  /** Ends the call, with no error, at the next batch. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: IndexProgress) => void;
}

export interface Indexer {
  /** Indexes at least all that the logs held at the call. Calls that overlap run one after another. */
  catchUp(options?: CatchUpOptions): Promise<void>;
  /** Ends any `catchUp` as its signal would. */
  close(): Promise<void>;
}

/** What an indexer of a running crawl knows from Redis. */
export interface IndexerTeam {
  readonly id: string;
  /** The ids of the other indexers that are at work. */
  others(): Promise<Iterable<string>>;
  readonly unsettledLeases: UnsettledLeases;
}

export interface IndexerOptions {
  /** Above 1, that many parse pages beside the one that writes. */
  readonly threads: number;
  /** Told of each page that the index would not take. */
  readonly warn?: (message: string) => void;
  readonly team?: IndexerTeam;
  /** Picks the lines' fields anew, where the rules have changed. */
  readonly withCurrentFields?: (lines: readonly LogLine[]) => Promise<readonly LogLine[]>;
}

/** Where a crawl's pages are searched: in its SQLite file, or in OpenSearch. It needs no closing. */
export interface SearchEngine {
  /** In OpenSearch. Undefined for SQLite. */
  readonly indexName: string | undefined;
  search(query: string, options?: SearchOptions): Promise<SearchHit[]>;
  /** The bytes of whole log lines that are not indexed yet. */
  lag(): Promise<number>;
  openIndexer(options: IndexerOptions): Promise<Indexer>;
  /** Empties the index and fills it from the folder. */
  rebuild(options: IndexerOptions & CatchUpOptions): Promise<void>;
}
