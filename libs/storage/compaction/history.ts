import type { SizedFile } from '../page-log/compacted.ts';

/** A history file of this size is not joined with others any more. */
const FULL_BYTES = 64_000_000;
/** Joining less than this costs nothing worth counting. */
const TRIFLE_BYTES = 1_000_000;

/**
 * The history files that a compaction leaves as they are. It rewrites the newer ones together with what it adds. Each
 * file that stays is twice as large as all after it, or full, so there are few and a line is rewritten only a few times.
 */
export function settledHistory(history: readonly SizedFile[]): SizedFile[] {
  const settled = [...history];
  let joined = TRIFLE_BYTES;
  for (let last = settled.at(-1); last && last.size < Math.min(FULL_BYTES, 2 * joined); last = settled.at(-1)) {
    joined += last.size;
    settled.pop();
  }
  return settled;
}
