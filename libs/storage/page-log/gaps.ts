import { type CrawlFolder, damageAt, noteDamage } from '../folder/index.ts';
import type { LogSpan } from './line.ts';

/** A blank line, as an editor may leave, hides nothing. */
export const BLANK_BYTES = 2;

/** Watches one span for bytes that are no line. They are damage once something committed is known to follow them. */
export class GapWatch {
  private readonly folder: CrawlFolder;
  private readonly span: LogSpan;
  private readUpTo: number;
  private firstGap: number | undefined;

  constructor(folder: CrawlFolder, span: LogSpan) {
    this.folder = folder;
    this.span = span;
    this.readUpTo = span.start;
  }

  pass({ start, end }: LogSpan, isCommitted: boolean): void {
    if (start - this.readUpTo > BLANK_BYTES) this.firstGap ??= this.readUpTo;
    this.readUpTo = end;
    if (isCommitted) this.report();
  }

  finish(committedLength: number): void {
    if (this.span.end - this.readUpTo > BLANK_BYTES) this.firstGap ??= this.readUpTo;
    if ((this.firstGap ?? Infinity) < committedLength) this.report();
  }

  private report(): void {
    if (this.firstGap !== undefined) noteDamage(this.folder, damageAt(this.folder, this.span.file, this.firstGap));
    this.firstGap = undefined;
  }
}
