// Which WARC files are worth emptying, so that they can be removed.
import { hashKey, KeyTable } from '../../base/tables/index.ts';
import type { WarcPointer } from '../../model/index.ts';
import { placeName } from '../archive/moves.ts';
import type { StoredFile } from '../folder/index.ts';
import { type Compaction, generationOf } from '../page-log/compacted.ts';

/** A file is left alone while more than this share of it is needed. */
const WORTH_KEEPING = 2 / 3;
/** Smaller files are joined once there are many of them. */
const SMALL_BYTES = 16_000_000;
const MANY = 8;

/** The bytes of each WARC file that the surviving lines point to. */
export class NeededBytes {
  private readonly counted = new KeyTable();
  private readonly byFile = new Map<string, number>();

  note(pointer: WarcPointer): void {
    const place = hashKey(placeName(pointer));
    if (this.counted.get(place)) return;
    this.counted.set(place, 1n);
    this.byFile.set(pointer.file, this.of(pointer.file) + pointer.length);
  }

  of(file: string): number {
    return this.byFile.get(file) ?? 0;
  }

  close(): void {
    this.counted.close();
  }
}

interface ReclaimLimits {
  /** The most to copy, since the copies lie beside the originals for a while. */
  readonly maxBytes: number;
  /** Takes every file that may hold anything unneeded. */
  readonly isThorough: boolean;
}

/**
 * Of the closed files, those to empty, the emptiest first. No line points to a request, so a worker's file seems
 * emptier than it is, which costs at most one copy. A compaction's own file is compared with what it was written for.
 */
export function filesToEmpty(
  closed: readonly StoredFile[],
  needed: NeededBytes,
  { packs }: Compaction,
  { maxBytes, isThorough }: ReclaimLimits,
): string[] {
  const candidates = closed
    .filter(({ file }) => generationOf(file) === undefined || file in packs)
    .map(({ file, size }) => ({ file, size, share: needed.of(file) / Math.max(1, packs[file] ?? size) }));
  const joinsSmall = candidates.filter(({ size }) => size < SMALL_BYTES).length > MANY;
  const chosen: string[] = [];
  let bytes = 0;
  for (const { file, size, share } of candidates.sort((a, b) => a.share - b.share)) {
    const isWorthIt = share < (isThorough ? 1 : WORTH_KEEPING) || (joinsSmall && size < SMALL_BYTES);
    if (!isWorthIt || bytes + needed.of(file) > maxBytes) continue;
    bytes += needed.of(file);
    chosen.push(file);
  }
  return chosen;
}
