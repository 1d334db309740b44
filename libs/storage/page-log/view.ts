import { type CrawlFolder, damageAt, isMissing, noteDamage, type StoredFile } from '../folder/index.ts';
import { type Compaction, readCompaction } from './compacted.ts';
import { GapWatch } from './gaps.ts';
import { readCommittedLengths } from './lengths.ts';
import { type LogKind, type LogSpan, type PlacedLine, timeOfLine } from './line.ts';
import { endOfWholeLines, readLog } from './read.ts';
import { type LogState, readLogState, type UnsettledLeases } from './state.ts';

/** How far each log has been read. */
export type LogOffsets = Pick<ReadonlyMap<string, number>, 'get'>;

export interface LineFilter {
  /** By default, all. */
  readonly kinds?: readonly LogKind[];
  /** Holds back no line, even in a view that has asked for the unsettled leases. */
  readonly givesUnsettled?: boolean;
  /** Text that every wanted line has. It saves parsing the others, so damage goes unnoticed. */
  readonly containing?: string;
  /** Only lines up to this time, in milliseconds. */
  readonly at?: number | undefined;
  /** A batch ends at this many lines, or once their pages' bodies are this large. */
  readonly batchLines?: number;
  readonly batchBodyBytes?: number;
  readonly signal?: AbortSignal;
}

/** The wanted lines of one span. */
export interface LogBatch extends LogSpan {
  readonly lines: readonly PlacedLine[];
  /** Where to read on next time: `end`, or the log's first line that was held back. */
  readonly resumeAt: number;
}

export interface ViewOptions {
  /** Takes in the superseded versions, which a compaction moves out of every other reader's way. */
  readonly history?: boolean;
}

interface ViewState extends LogState {
  readonly committedLengths: ReadonlyMap<string, number>;
  /** Takes the same kind of view again. */
  renew(): Promise<LogView>;
}

const BATCH_LINES = 250;
/** A slow reader moves on to a new compaction this soon, before the records of its lines can be deleted. */
const COMPACTION_CHECK_MS = 5000;

/** The page logs as they stood at one moment, without the lines of void leases. It is safe beside a running crawl. */
export class LogView {
  readonly logs: readonly StoredFile[];
  readonly voidLeases: ReadonlySet<string>;
  readonly unsettled: ReadonlySet<string>;
  readonly compaction: Compaction;
  /** A compaction came during a reading, which therefore went on in the new files and gave some lines twice. */
  isOutdated = false;
  private readonly folder: CrawlFolder;
  private readonly state: ViewState;
  /** Where the spans of the last `spansPast` began. */
  private offsets: LogOffsets = new Map();

  private constructor(folder: CrawlFolder, state: ViewState) {
    this.folder = folder;
    this.state = state;
    this.logs = state.logs;
    this.unsettled = state.unsettled;
    this.voidLeases = state.voidLeases;
    this.compaction = state.compaction;
  }

  /**
   * A line is stored before its lease commits, so a later view may find it void. With `askUnsettled`, such lines are
   * held back, and every line that is given has been committed.
   */
  static async of(folder: CrawlFolder, askUnsettled?: UnsettledLeases, options: ViewOptions = {}): Promise<LogView> {
    const noted = await readCommittedLengths(folder);
    const state = await readLogState(folder, askUnsettled, options.history);
    const { absorbed } = state.compaction;
    const committedLengths = new Map([...noted].filter(([file, length]) => length > (absorbed[file] ?? 0)));
    for (const { file, size } of state.compactedLogs) committedLengths.set(file, size);
    return new LogView(folder, { ...state, committedLengths, renew: () => LogView.of(folder, askUnsettled, options) });
  }

  /** The number of compactions so far. */
  get generation(): number {
    return this.compaction.generation;
  }

  /** Takes the same kind of view again. */
  renew(): Promise<LogView> {
    return this.state.renew();
  }

  /** The part of a span that no compaction has absorbed. */
  unabsorbed({ file, start, end }: LogSpan): LogSpan {
    return { file, start: Math.min(end, Math.max(start, this.compaction.absorbed[file] ?? 0)), end };
  }

  /** The whole lines that lie past each log's offset. */
  async spansPast(offsets: LogOffsets): Promise<LogSpan[]> {
    this.offsets = offsets;
    const spans: LogSpan[] = [];
    for (const { file, size } of this.logs) {
      const start = offsets.get(file) ?? 0;
      const end = await this.endOfWholeLines({ file, start, end: size });
      if (end > start) spans.push({ file, start, end });
    }
    return spans;
  }

  /** Batches that cover the spans with no gap, in order. By default, all of every log. Damage is noted on the folder. */
  async *read(filter: LineFilter, spans?: readonly LogSpan[]): AsyncGenerator<LogBatch> {
    let view: LogView = this;
    let rest = spans ?? this.logs.map(({ file, size }) => ({ file, start: 0, end: size }));
    while (!(yield* view.readUntilCompacted(filter, rest))) {
      this.isOutdated = true;
      view = await this.renew();
      rest = await view.spansPast(this.offsets);
    }
    if (!filter.containing) await view.noteLostEnds();
  }

  /** Returns false if a compaction cut it short. */
  private async *readUntilCompacted(filter: LineFilter, spans: readonly LogSpan[]): AsyncGenerator<LogBatch, boolean> {
    let checkAt = performance.now() + COMPACTION_CHECK_MS;
    try {
      for (const span of spans) {
        for await (const batch of this.readSpan(filter, span)) {
          yield batch;
          if (performance.now() < checkAt) continue;
          checkAt = performance.now() + COMPACTION_CHECK_MS;
          if ((await readCompaction(this.folder)).generation !== this.generation) return false;
        }
      }
      return true;
    } catch (error) {
      if (isMissing(error) && (await this.hasLostLogs())) return false;
      throw error;
    }
  }

  private async hasLostLogs(): Promise<boolean> {
    const present = new Set((await this.renew()).logs.map(({ file }) => file));
    return this.logs.some(({ file }) => !present.has(file));
  }

  /** A log that has been removed since is left to the reading, which goes on in what has replaced it. */
  private endOfWholeLines(span: LogSpan): Promise<number> {
    return endOfWholeLines(this.folder, span).catch((error: unknown) => {
      if (isMissing(error)) return span.end;
      throw error;
    });
  }

  /** Notes the logs that are gone, or shorter than they were. */
  async noteLostEnds(): Promise<void> {
    const { folder } = this;
    const sizes = new Map(this.logs.map(({ file, size }) => [file, size]));
    for (const [file, length] of this.state.committedLengths) {
      const end = await this.endOfWholeLines({ file, start: 0, end: sizes.get(file) ?? 0 });
      if (end < length) noteDamage(folder, damageAt(folder, file, end));
    }
  }

  private async *readSpan(filter: LineFilter, span: LogSpan): AsyncGenerator<LogBatch> {
    const { kinds, containing, batchLines = BATCH_LINES, batchBodyBytes = Infinity, signal } = filter;
    let { start } = span;
    let lines: PlacedLine[] = [];
    let bodyBytes = 0;
    let heldBackAt: number | undefined;
    const unabsorbed = this.unabsorbed(span);
    const gaps = containing ? undefined : new GapWatch(this.folder, unabsorbed);
    const batchUpTo = (end: number): LogBatch => ({ file: span.file, start, end, lines, resumeAt: heldBackAt ?? end });
    for await (const found of readLog(this.folder, unabsorbed, containing)) {
      signal?.throwIfAborted();
      for (const placed of found) {
        const { kind, lease, bytes } = placed.line;
        gaps?.pass(placed, !this.voidLeases.has(lease) && !this.unsettled.has(lease));
        if (kinds?.includes(kind) === false || this.voidLeases.has(lease)) continue;
        if (filter.at !== undefined && timeOfLine(placed.line) > filter.at) continue;
        if (this.unsettled.has(lease) && !filter.givesUnsettled) {
          heldBackAt ??= placed.start;
          continue;
        }
        lines.push(placed);
        bodyBytes += bytes;
        if (lines.length >= batchLines || bodyBytes >= batchBodyBytes) {
          yield batchUpTo(placed.end);
          start = placed.end;
          lines = [];
          bodyBytes = 0;
        }
      }
    }
    gaps?.finish(this.folder.store ? span.end : (this.state.committedLengths.get(span.file) ?? 0));
    if (start < span.end) yield batchUpTo(span.end);
  }
}
