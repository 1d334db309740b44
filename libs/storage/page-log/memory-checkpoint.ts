import { KeyTable } from '../../base/tables/index.ts';
import type { Checkpoint, LatestLine, VoidedLine } from './follower.ts';
import { type LogLine, type PlacedLine, rankOf } from './line.ts';

/** A checkpoint of one rank for each URL. That is too little to retract from, so it suits one view, or committed lines. */
export class MemoryCheckpoint implements Checkpoint {
  readonly offsets = new Map<string, number>();
  /** Negative once the line has been taken. */
  private readonly ranks = new KeyTable();

  offsetOf(file: string): number {
    return this.offsets.get(file) ?? 0;
  }

  setOffset(file: string, offset: number): void {
    this.offsets.set(file, offset);
  }

  keepOffsetsOf(logs: readonly { readonly file: string }[]): void {
    const present = new Set(logs.map(({ file }) => file));
    for (const file of this.offsets.keys()) if (!present.has(file)) this.offsets.delete(file);
  }

  latestOf(key: string): LatestLine | undefined {
    const rank = this.ranks.get(BigInt(key));
    return rank === undefined ? undefined : { rank: rank < 0n ? -rank : rank };
  }

  setLatest({ line }: PlacedLine): void {
    this.ranks.set(BigInt(line.key), rankOf(line));
  }

  hide(): void {}

  voidLeases(): ReadonlySet<string> {
    return new Set();
  }

  addVoidLeases(): VoidedLine[] {
    throw new Error('A checkpoint in memory cannot retract');
  }

  /** True once for each URL: for the first line that has its latest rank. */
  take(line: LogLine): boolean {
    const key = BigInt(line.key);
    const rank = rankOf(line);
    if (this.ranks.get(key) !== rank) return false;
    this.ranks.set(key, -rank);
    return true;
  }

  /** As `take`, for any line of a URL that is known and has not been taken. */
  takeInstead(line: LogLine): boolean {
    if ((this.ranks.get(BigInt(line.key)) ?? 0n) <= 0n) return false;
    this.ranks.set(BigInt(line.key), -rankOf(line));
    return true;
  }

  close(): void {
    this.ranks.close();
  }
}
