import { randomUUID } from 'node:crypto';
import { onAbort, sleep, unlessAborted } from '../../base/index.ts';
import {
  type CrawlFolder,
  type LogBatch,
  type LogLine,
  type LogSpan,
  LogView,
  sizeOfSpans,
} from '../../storage/index.ts';
import { Analyser } from '../analysis/index.ts';
import type { CatchUpOptions, Indexer, IndexerOptions } from '../engine/types.ts';
import type { CrawlIndexes } from './indexes.ts';
import { ProgressTable } from './progress.ts';
import { retractionsFor } from './retract.ts';
import { Shares } from './shares.ts';
import { type Change, PageWriter, versionOf } from './writer.ts';

/** So that pages are read while others are on their way. */
const SHARES_AT_ONCE = 3;
const PAGES_AT_ONCE = 200;
/** Between looks at work that is another indexer's, or is not committed yet. */
const PAUSE_MS = 500;

/** What holds for one epoch of the indexes. */
interface Epoch {
  readonly progress: ProgressTable;
  /** The void leases that are known to have left nothing. */
  readonly retracted: Set<string>;
}

/** One call of `catchUp`. */
interface Run {
  readonly signal: AbortSignal;
  /** The logs that it must get through: those at its start, or after the latest compaction. */
  goal?: LogView;
  readonly report: (indexed: number, bytesLeft: number) => void;
}

export class OpenSearchIndexer implements Indexer {
  private readonly folder: CrawlFolder;
  private readonly indexes: CrawlIndexes;
  private readonly options: IndexerOptions;
  private readonly id: string;
  private readonly analyser: Analyser;
  private readonly writer: PageWriter;
  private epoch: Epoch | undefined;
  private hasUnrefreshedWrites = true;
  private idle: Promise<unknown> = Promise.resolve();

  constructor(folder: CrawlFolder, indexes: CrawlIndexes, options: IndexerOptions) {
    this.folder = folder;
    this.indexes = indexes;
    this.options = options;
    this.id = options.team?.id ?? randomUUID();
    this.analyser = new Analyser(folder, options.threads, 'metadata');
    this.writer = new PageWriter(indexes, (message) => options.warn?.(message));
  }

  /** Returns only when the shares of the other indexers are done too. A stop does not wait for a silent server. */
  async catchUp({ signal: given, onProgress }: CatchUpOptions = {}): Promise<void> {
    const stop = new AbortController();
    const unhooks = [given, this.indexes.connection.signal].map((each) => each && onAbort(each, () => stop.abort()));
    let indexed = 0;
    const report = (added: number, bytesLeft: number): void => {
      indexed += added;
      onProgress?.({ indexed, bytesLeft });
    };
    const done = this.idle.then(() => this.run({ signal: stop.signal, report }));
    this.idle = done.catch(() => {});
    try {
      await unlessAborted(stop.signal, done);
    } finally {
      for (const unhook of unhooks) unhook?.();
    }
  }

  async close(): Promise<void> {
    await this.indexes.connection.close();
    await this.idle;
    await this.analyser.close();
  }

  private async run(run: Run): Promise<void> {
    while (!run.signal.aborted) {
      const result = await this.pass(run);
      if (result === 'done') return;
      if (result === 'waiting') await sleep(PAUSE_MS, run.signal);
    }
  }

  private async pass(run: Run): Promise<'done' | 'worked' | 'waiting'> {
    const { team } = this.options;
    const { progress, retracted } = await this.currentEpoch();
    let view = await LogView.of(this.folder, team?.unsettledLeases);
    if (view.generation > 0 && !progress.hasListed) {
      await progress.list();
      view = await view.renew();
    }
    if (run.goal?.generation !== view.generation) run.goal = view;
    await this.retract(view, retracted);
    await progress.load(view.logs);
    const spans = await view.spansPast(progress);
    let bytesLeft = progress.bytesLeftIn(spans);
    run.report(0, bytesLeft);
    if (isPast(run.goal, spans)) {
      await view.noteLostEnds();
      // While pages keep coming, the index's own interval decides when searches see them.
      if (spans.length === 0) await this.refresh();
      return 'done';
    }
    this.hasUnrefreshedWrites = true;
    this.analyser.expect(bytesLeft);
    const shares = new Shares(view, progress, this.id, new Set(await team?.others()));
    let hasWorked = false;
    await eachOf(shares.take(spans), async (batch) => {
      const added = await this.index(batch, run);
      await shares.finish(batch);
      hasWorked ||= batch.resumeAt > batch.start;
      bytesLeft -= sizeOfSpans([batch]);
      run.report(added, Math.max(0, bytesLeft));
    });
    return hasWorked ? 'worked' : 'waiting';
  }

  private async refresh(): Promise<void> {
    if (this.hasUnrefreshedWrites) await this.indexes.refresh();
    this.hasUnrefreshedWrites = false;
  }

  private async currentEpoch(): Promise<Epoch> {
    const epoch = await this.indexes.create();
    if (this.epoch?.progress.epoch !== epoch) {
      this.epoch = { progress: new ProgressTable(this.indexes, epoch), retracted: new Set() };
    }
    return this.epoch;
  }

  private async retract({ voidLeases }: LogView, retracted: Set<string>): Promise<void> {
    const leases = [...voidLeases].filter((lease) => !retracted.has(lease));
    for await (const retractions of retractionsFor(this.folder, this.indexes, leases)) {
      for (let from = 0; from < retractions.length; from += PAGES_AT_ONCE) {
        await this.write(retractions.slice(from, from + PAGES_AT_ONCE));
      }
      this.hasUnrefreshedWrites = true;
    }
    for (const lease of leases) retracted.add(lease);
  }

  /** Gives the number of URLs that were new to the index. */
  private async index(batch: LogBatch, { signal }: Run): Promise<number> {
    signal.throwIfAborted();
    const lines = await this.writer.newAmong(batch.lines.map(({ line }) => line));
    await this.write(lines.map((line) => ({ key: line.key, version: versionOf(line), line })));
    return lines.filter(({ kind }) => kind === 'page').length;
  }

  private async write(changes: readonly Change[]): Promise<void> {
    const { withCurrentFields = async (lines) => lines } = this.options;
    const lines: readonly LogLine[] = await withCurrentFields(changes.flatMap(({ line }) => line ?? []));
    const analyses = await this.analyser.analyse(lines, () => false);
    const pages = new Map(lines.map((line, at) => [line.key, { line, analysis: analyses[at] ?? {} }]));
    await this.writer.write(changes.map(({ key, version }) => ({ key, version, page: pages.get(key) })));
  }
}

/** Whether all that is left to index came after the view. */
function isPast({ logs }: LogView, left: readonly LogSpan[]): boolean {
  const sizes = new Map(logs.map(({ file, size }) => [file, size]));
  return left.every(({ file, start }) => start >= (sizes.get(file) ?? 0));
}

/** Works on a few items at once. After a failure it takes no more, and rejects when the others have ended. */
async function eachOf<Item>(items: AsyncGenerator<Item>, work: (item: Item) => Promise<void>): Promise<void> {
  const lanes = Array.from({ length: SHARES_AT_ONCE }, async () => {
    for await (const item of items) await work(item);
  });
  await Promise.allSettled(lanes);
  await Promise.all(lanes);
}
