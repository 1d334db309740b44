import { type CrawlFolder, damageAt, noteDamage, type StoredFile } from '../folder/index.ts';
import { GapWatch } from './gaps.ts';
import { readCommittedLengths } from './lengths.ts';
import { type LogKind, type LogSpan, type PlacedLine, timeOfLine } from './line.ts';
import { endOfWholeLines, listLogs, readLog } from './read.ts';
import { readVoidLeases } from './void-lists.ts';

/** Asks Redis for the leases that are out, or were taken back and may not be in the folder's void lists yet. */
export type UnsettledLeases = () => Promise<Iterable<string>>;

/** How far each log has been read. */
export type LogOffsets = Pick<ReadonlyMap<string, number>, 'get'>;

export interface LineFilter {
  readonly kinds: readonly LogKind[];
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

interface ViewState {
  readonly logs: readonly StoredFile[];
  readonly unsettled: ReadonlySet<string>;
  readonly voidLeases: ReadonlySet<string>;
  readonly committedLengths: ReadonlyMap<string, number>;
}

const BATCH_LINES = 250;

/** The page logs as they stood at one moment, without the lines of void leases. It is safe beside a running crawl. */
export class LogView {
  readonly logs: readonly StoredFile[];
  readonly voidLeases: ReadonlySet<string>;
  private readonly unsettled: ReadonlySet<string>;
  private readonly committedLengths: ReadonlyMap<string, number>;
  private readonly folder: CrawlFolder;

  private constructor(folder: CrawlFolder, { logs, unsettled, voidLeases, committedLengths }: ViewState) {
    this.folder = folder;
    this.logs = logs;
    this.unsettled = unsettled;
    this.voidLeases = voidLeases;
    this.committedLengths = committedLengths;
  }

  /**
   * A line is stored before its lease commits, so a later view may find it void. With `askUnsettled`, such lines are
   * held back, and every line that is given has been committed.
   */
  static async of(folder: CrawlFolder, askUnsettled?: UnsettledLeases): Promise<LogView> {
    const committedLengths = await readCommittedLengths(folder);
    // The order matters: a lease is in Redis before it has lines, and leaves it only by a commit or for a void list.
    const logs = await listLogs(folder);
    const unsettled = new Set(await askUnsettled?.());
    return new LogView(folder, { logs, unsettled, voidLeases: await readVoidLeases(folder), committedLengths });
  }

  /** The whole lines that lie past each log's offset. */
  async spansPast(offsets: LogOffsets): Promise<LogSpan[]> {
    const spans: LogSpan[] = [];
    for (const { file, size } of this.logs) {
      const start = offsets.get(file) ?? 0;
      const end = await endOfWholeLines(this.folder, { file, start, end: size });
      if (end > start) spans.push({ file, start, end });
    }
    return spans;
  }

  /** Batches that cover the spans with no gap, in order. By default, all of every log. Damage is noted on the folder. */
  async *read(filter: LineFilter, spans?: readonly LogSpan[]): AsyncGenerator<LogBatch> {
    for (const span of spans ?? this.logs.map(({ file, size }) => ({ file, start: 0, end: size }))) {
      yield* this.readSpan(filter, span);
    }
    if (!filter.containing) await this.noteLostEnds();
  }

  /** Notes the logs that are gone, or shorter than they were. */
  private async noteLostEnds(): Promise<void> {
    const { folder } = this;
    const sizes = new Map(this.logs.map(({ file, size }) => [file, size]));
    for (const [file, length] of this.committedLengths) {
      const end = await endOfWholeLines(folder, { file, start: 0, end: sizes.get(file) ?? 0 });
      if (end < length) noteDamage(folder, damageAt(folder, file, end));
    }
  }

  private async *readSpan(filter: LineFilter, span: LogSpan): AsyncGenerator<LogBatch> {
    const { kinds, containing, batchLines = BATCH_LINES, batchBodyBytes = Infinity, signal } = filter;
    let { start } = span;
    let lines: PlacedLine[] = [];
    let bodyBytes = 0;
    let heldBackAt: number | undefined;
    const gaps = containing ? undefined : new GapWatch(this.folder, span);
    const batchUpTo = (end: number): LogBatch => ({ file: span.file, start, end, lines, resumeAt: heldBackAt ?? end });
    for await (const found of readLog(this.folder, span, containing)) {
      signal?.throwIfAborted();
      for (const placed of found) {
        const { kind, lease, bytes } = placed.line;
        gaps?.pass(placed, !this.voidLeases.has(lease) && !this.unsettled.has(lease));
        if (!kinds.includes(kind) || this.voidLeases.has(lease)) continue;
        if (filter.at !== undefined && timeOfLine(placed.line) > filter.at) continue;
        if (this.unsettled.has(lease)) {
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
    gaps?.finish(this.folder.store ? span.end : (this.committedLengths.get(span.file) ?? 0));
    if (start < span.end) yield batchUpTo(span.end);
  }
}
