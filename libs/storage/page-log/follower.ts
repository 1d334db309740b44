import { isCompacted } from './compacted.ts';
import { type LogLine, type LogSpan, type PlacedLine, rankOf } from './line.ts';
import type { LogBatch } from './view.ts';

/** What is remembered of the line that counts for a URL. */
export interface LatestLine {
  readonly rank: bigint;
  /** Needed only if its lease may yet turn out void. */
  readonly place?: LogSpan;
}

/** A line that no longer counts, since its lease is void. */
export interface VoidedLine {
  readonly key: string;
  /** Where the URL's other lines start. */
  readonly hidden: readonly Omit<LogSpan, 'end'>[];
}

/**
 * Where a follower keeps its place. It stores and decides nothing more. Whoever applies the changes keeps it beside
 * their own data, so that both can change in one transaction.
 */
export interface Checkpoint {
  offsetOf(file: string): number;
  setOffset(file: string, offset: number): void;
  latestOf(key: string): LatestLine | undefined;
  setLatest(placed: PlacedLine): void;
  /** Notes another line of the same URL as `line`, which may count again if the latest is retracted. */
  hide(line: LogLine, place: LogSpan): void;
  voidLeases(): ReadonlySet<string>;
  /** Adds to `voidLeases`, and forgets the URLs whose latest line is of one of them. */
  addVoidLeases(leases: readonly string[]): VoidedLine[];
}

/** A line that now counts for its URL. */
export interface Upsert {
  readonly placed: PlacedLine;
  /** An earlier upsert of the URL no longer counts. */
  readonly isReplacement: boolean;
}

function outranks({ line, file, end }: PlacedLine, latest: LatestLine | undefined): boolean {
  if (!latest) return true;
  const rank = rankOf(line);
  if (rank !== latest.rank) return rank > latest.rank;
  if (!latest.place) return false;
  if (file === latest.place.file) return end < latest.place.end;
  return !isCompacted(file) && file < latest.place.file;
}

/** Whether a line is the latest one, at the place to which a compaction has moved it. */
function isMovedLatest({ line, file }: PlacedLine, latest: LatestLine | undefined): boolean {
  if (!latest?.place || !isCompacted(file) || rankOf(line) !== latest.rank) return false;
  return !isCompacted(latest.place.file) || latest.place.file < file;
}

/**
 * Turns the logs' lines into changes to the record that counts for each URL. A line that is read twice changes nothing,
 * also where a compaction has copied it.
 */
export class LogFollower {
  private readonly checkpoint: Checkpoint;

  constructor(checkpoint: Checkpoint) {
    this.checkpoint = checkpoint;
  }

  /** Whether a view's void leases call for `retract`. */
  isUnawareOf(voidLeases: Iterable<string>): boolean {
    const known = this.checkpoint.voidLeases();
    return [...voidLeases].some((lease) => !known.has(lease));
  }

  /** The keys whose record is withdrawn. The offsets go back to the lines that those had hidden, to be read again. */
  retract(voidLeases: Iterable<string>): string[] {
    const { checkpoint } = this;
    const voided = checkpoint.addVoidLeases([...voidLeases]);
    for (const { file, start } of voided.flatMap(({ hidden }) => hidden)) {
      checkpoint.setOffset(file, Math.min(start, checkpoint.offsetOf(file)));
    }
    return voided.map(({ key }) => key);
  }

  /** The lines that may become upserts, so that work on them can start early. Only a retraction can add to them. */
  preview(batch: LogBatch): PlacedLine[] {
    return this.withoutVoid(batch).filter((placed) => outranks(placed, this.checkpoint.latestOf(placed.line.key)));
  }

  /** Moves the checkpoint past the batch, and gives its upserts in order. */
  advance(batch: LogBatch): Upsert[] {
    const { checkpoint } = this;
    const upserts: Upsert[] = [];
    for (const placed of this.withoutVoid(batch)) {
      const { line, file, end } = placed;
      const latest = checkpoint.latestOf(line.key);
      if (outranks(placed, latest)) {
        if (latest?.place) checkpoint.hide(line, latest.place);
        checkpoint.setLatest(placed);
        upserts.push({ placed, isReplacement: latest !== undefined });
      } else if (isMovedLatest(placed, latest)) {
        checkpoint.setLatest(placed);
      } else if (latest?.place?.file !== file || latest.place.end !== end) {
        checkpoint.hide(line, placed);
      }
    }
    checkpoint.setOffset(batch.file, batch.resumeAt);
    return upserts;
  }

  /** A checkpoint that processes share may know of more void leases than the batch's view did. */
  private withoutVoid({ lines }: LogBatch): PlacedLine[] {
    const voidLeases = this.checkpoint.voidLeases();
    return lines.filter(({ line }) => !voidLeases.has(line.lease));
  }
}
