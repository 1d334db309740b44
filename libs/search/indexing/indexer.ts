import type { CrawlFolder, StoredFile } from '../../storage/index.ts';
import { listLogs, readVoid } from '../../storage/index.ts';
import { IndexFile, type Sql } from '../tables/index.ts';
import { UrlTable } from './addresses.ts';
import { analysePages, type PageAnalysis } from './analyse.ts';
import { commitBatch, dropVoid, epochOf, voidsOf, wins } from './checkpoint.ts';
import { type Batch, batchesOf, type Entry, lengthOf, offsetsOf, spansLeft } from './lag.ts';
import { AnalysisPool, canUseThreads } from './threads.ts';

/** About 400 pages: fewer are done before threads have started and warmed up. */
const THREADS_FROM_BYTES = 250_000;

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

/** The state of the index from which batches are prepared. */
interface View {
  readonly epoch: string | undefined;
  readonly voids: ReadonlySet<string>;
  /** The logs that may have lines left, and how far each is indexed. */
  readonly logs: readonly StoredFile[];
  readonly offsets: ReadonlyMap<string, number>;
}

interface Prepared {
  readonly batch: Batch;
  readonly analyses: ReadonlyMap<Entry, PageAnalysis>;
}

class FolderIndexer implements Indexer {
  private readonly folder: CrawlFolder;
  private readonly index: IndexFile;
  private readonly threads: AnalysisPool | undefined;
  /** Only good for the epoch that it was filled in, and only while every transaction commits. */
  private cache: { readonly epoch: string | undefined; readonly addresses: UrlTable } | undefined;
  /** The objects of a store that are wholly in the index. They never grow, so only a new epoch brings them back. */
  private done = { epoch: undefined as string | undefined, files: new Set<string>() };
  private threaded = false;
  private closed = false;
  private idle: Promise<unknown> = Promise.resolve();

  constructor(folder: CrawlFolder, index: IndexFile, threads: number) {
    this.folder = folder;
    this.index = index;
    this.threads = threads > 1 && canUseThreads ? new AnalysisPool(folder, threads) : undefined;
  }

  catchUp(options: CatchUpOptions = {}): Promise<void> {
    const done = this.idle.then(() => this.run(options));
    this.idle = done.catch(() => {});
    return done;
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.idle;
    await this.threads?.close();
    this.index.close();
  }

  private async run({ signal, onProgress }: CatchUpOptions): Promise<void> {
    const stopped = (): boolean => this.closed || signal?.aborted === true;
    let indexed = 0;
    passes: while (!stopped()) {
      const view = await this.view();
      const spans = await spansLeft(this.folder, view.logs, view.offsets);
      let bytesLeft = lengthOf(spans);
      this.threaded ||= bytesLeft >= THREADS_FROM_BYTES;
      for await (const prepared of oneAhead(batchesOf(this.folder, spans), (batch) =>
        this.prepare(view, batch, stopped),
      )) {
        if (stopped()) return;
        const added = await this.commit(view, prepared);
        // Another indexer came first, or the index was rebuilt.
        if (added === undefined) continue passes;
        indexed += added;
        bytesLeft -= lengthOf([prepared.batch]);
        onProgress?.({ indexed, bytesLeft });
      }
      return;
    }
  }

  /** Takes the lock only when there is something to write. */
  private async view(): Promise<View> {
    const leases = [...(await readVoid(this.folder))];
    const logs = await listLogs(this.folder);
    const viewOf = (sql: Sql): View => this.viewOf(sql, logs);
    const view = this.index.read<View | undefined>(viewOf, () => undefined);
    if (view && leases.every((lease) => view.voids.has(lease))) return view;
    return this.index.write((sql) => {
      dropVoid(sql, leases);
      return viewOf(sql);
    });
  }

  private viewOf(sql: Sql, all: readonly StoredFile[]): View {
    const epoch = epochOf(sql);
    if (this.done.epoch !== epoch) this.done = { epoch, files: new Set() };
    const logs = all.filter(({ file }) => !this.done.files.has(file));
    const offsets = offsetsOf(sql, logs);
    for (const { file, size } of logs) if (this.folder.store && offsets.get(file) === size) this.done.files.add(file);
    return { epoch, voids: voidsOf(sql), logs, offsets };
  }

  private async prepare({ voids }: View, batch: Batch, stopped: () => boolean): Promise<Prepared> {
    const entries = batch.entries.filter(({ line }) => !voids.has(line.lease));
    const winners = this.index.read(
      (sql) => entries.filter((entry) => wins(sql, entry)),
      () => [],
    );
    const lines = winners.map(({ line }) => line);
    const threads = this.threaded && !stopped() ? this.threads : undefined;
    const analyses = await (threads?.analyse(lines) ?? analysePages(this.folder, lines, stopped));
    return {
      batch: { ...batch, entries },
      analyses: new Map(winners.map((entry, at) => [entry, analyses[at] as PageAnalysis])),
    };
  }

  private async commit({ epoch }: View, { batch, analyses }: Prepared): Promise<number | undefined> {
    const addresses = this.cache && this.cache.epoch === epoch ? this.cache.addresses : new UrlTable();
    this.cache = undefined;
    const added = await this.index.write((sql) =>
      epochOf(sql) === epoch ? commitBatch(sql, addresses, batch, analyses) : undefined,
    );
    this.cache = { epoch, addresses };
    return added;
  }
}

/** Starts on the next item before it yields one, so that threads parse while this one writes. */
async function* oneAhead<T, R>(items: AsyncIterable<T>, start: (item: T) => Promise<R>): AsyncGenerator<R> {
  let pending: Promise<R> | undefined;
  try {
    for await (const item of items) {
      const ready = await pending;
      pending = start(item);
      pending.catch(() => {});
      if (ready) yield ready;
    }
    if (pending) yield await pending;
  } finally {
    await pending?.catch(() => {});
  }
}

/** Makes the index if there is none. With `threads` above 1, that many parse pages beside the one that writes. */
export async function openIndexer(folder: CrawlFolder, { threads }: { threads: number }): Promise<Indexer> {
  await folder.keepHere();
  const index = new IndexFile(folder);
  try {
    if (!index.read(epochOf, () => undefined)) await index.write(() => {});
  } catch (error) {
    index.close();
    throw error;
  }
  return new FolderIndexer(folder, index, threads);
}

/** Empties or replaces the index and fills it from the folder. Readers see it grow, as during a crawl. */
export async function rebuildIndex(
  folder: CrawlFolder,
  { threads = 1, ...options }: CatchUpOptions & { threads?: number } = {},
): Promise<void> {
  await folder.keepHere();
  const index = new IndexFile(folder);
  const indexer = new FolderIndexer(folder, index, threads);
  try {
    await index.reset();
    await indexer.catchUp(options);
  } finally {
    await indexer.close();
  }
}
