import {
  type CrawlFolder,
  FETCHED_KINDS,
  type LineFilter,
  type LogBatch,
  type LogOffsets,
  LogView,
  sizeOfSpans,
} from '../../storage/index.ts';
import { Analyser, type PageAnalysis } from '../analysis/index.ts';
import type { CatchUpOptions, Indexer } from '../engine/types.ts';
import { IndexFile, type Sql } from '../tables/index.ts';
import { UrlTable } from './addresses.ts';
import { type AnalysedBatch, applyBatch, applyVoidLeases, followerOf } from './changes.ts';
import { epochOf, forgetReplaced, offsetsOf } from './checkpoint.ts';

/** A batch is one transaction. */
const LINES_TO_INDEX: LineFilter = { kinds: FETCHED_KINDS, batchLines: 1000, batchBodyBytes: 16_000_000 };

/** How far the index has got. */
interface Position {
  readonly epoch: string | undefined;
  readonly offsets: LogOffsets;
}

class FolderIndexer implements Indexer {
  private readonly folder: CrawlFolder;
  private readonly index: IndexFile;
  private readonly analyser: Analyser;
  /** Only good for the epoch that it was filled in, and only while every transaction commits. */
  private urlCache: { readonly epoch: string | undefined; readonly urls: UrlTable } | undefined;
  /** The offsets of a store's objects that are wholly indexed. Objects never grow, so these hold for the epoch. */
  private finished = { epoch: undefined as string | undefined, offsets: new Map<string, number>() };
  private generation = 0;
  private isClosed = false;
  private idle: Promise<unknown> = Promise.resolve();

  constructor(folder: CrawlFolder, index: IndexFile, threads: number) {
    this.folder = folder;
    this.index = index;
    this.analyser = new Analyser(folder, threads, 'links');
  }

  catchUp(options: CatchUpOptions = {}): Promise<void> {
    const done = this.idle.then(() => this.run(options));
    this.idle = done.catch(() => {});
    return done;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.idle;
    await this.analyser.close();
    this.index.close();
  }

  private async run({ signal, onProgress }: CatchUpOptions): Promise<void> {
    const isStopped = (): boolean => this.isClosed || signal?.aborted === true;
    let indexed = 0;
    passes: while (!isStopped()) {
      const view = await LogView.of(this.folder);
      if (view.generation !== this.generation) await this.followCompaction(view);
      const { epoch, offsets } = await this.retractVoid(view);
      const spans = await view.spansPast(offsets);
      let bytesLeft = sizeOfSpans(spans);
      this.analyser.expect(bytesLeft);
      const batches = view.read(LINES_TO_INDEX, spans);
      for await (const analysed of oneAhead(batches, (batch) => this.analyse(batch, isStopped))) {
        if (isStopped()) return;
        const added = await this.commit(epoch, analysed);
        // Another indexer came first, or the index was rebuilt.
        if (added === undefined) continue passes;
        indexed += added;
        bytesLeft -= sizeOfSpans([analysed.batch]);
        onProgress?.({ indexed, bytesLeft });
      }
      return;
    }
  }

  private async followCompaction(view: LogView): Promise<void> {
    await this.index.write((sql) => forgetReplaced(sql, view));
    this.finished.offsets.clear();
    this.generation = view.generation;
  }

  /** Returns the position after that. It takes the write lock only for void leases that are new to the index. */
  private async retractVoid(view: LogView): Promise<Position> {
    const position = this.index.read(
      (sql) => (followerOf(sql).isUnawareOf(view.voidLeases) ? undefined : this.positionIn(sql, view)),
      () => undefined,
    );
    if (position) return position;
    return this.index.write((sql) => {
      applyVoidLeases(sql, view.voidLeases);
      return this.positionIn(sql, view);
    });
  }

  private positionIn(sql: Sql, { logs }: LogView): Position {
    const epoch = epochOf(sql);
    if (this.finished.epoch !== epoch) this.finished = { epoch, offsets: new Map() };
    const finished = this.finished.offsets;
    const unfinished = logs.filter(({ file }) => !finished.has(file));
    const offsets = offsetsOf(sql, unfinished);
    for (const { file, size } of unfinished) {
      if (this.folder.store && offsets.get(file) === size) finished.set(file, size);
    }
    return { epoch, offsets: { get: (file) => finished.get(file) ?? offsets.get(file) } };
  }

  private async analyse(batch: LogBatch, isStopped: () => boolean): Promise<AnalysedBatch> {
    const candidates = this.index.read(
      (sql) => followerOf(sql).preview(batch),
      () => [],
    );
    const lines = candidates.map(({ line }) => line);
    const analyses = await this.analyser.analyse(lines, isStopped);
    return { batch, analyses: new Map(candidates.map((placed, at) => [placed, analyses[at] as PageAnalysis])) };
  }

  private async commit(epoch: Position['epoch'], analysed: AnalysedBatch): Promise<number | undefined> {
    const urls = this.urlCache && this.urlCache.epoch === epoch ? this.urlCache.urls : new UrlTable();
    this.urlCache = undefined;
    const added = await this.index.write((sql) =>
      epochOf(sql) === epoch ? applyBatch(sql, urls, analysed) : undefined,
    );
    this.urlCache = { epoch, urls };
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
