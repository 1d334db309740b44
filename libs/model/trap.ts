import type { QueueEntry } from './entry.ts';

/** What a crawl knows of one group of a host's URLs. A run is its latest pages in a row that gave nothing new. */
export interface TrapEvidence {
  /** The pages of the run. */
  readonly repeats: number;
  /** Their weight, and how much makes a verdict. */
  readonly weight: number;
  readonly needed: number;
  /** Since the verdict: the URLs that were fetched to check it, and those that were passed over. */
  readonly samples: number;
  readonly passed: number;
  /** The ranges that the run has a page from, with spaces between. */
  readonly ranges: string;
  /** The longest run that ended in something new. */
  readonly longestGap: number;
  /** How often something new has ended a run. */
  readonly resets: number;
  /** The URLs that now count as skipped. */
  readonly skipped: number;
  readonly example: string;
  /** Another group whose pages link here, and which shares the credit for anything new. */
  readonly linkedFrom: string;
}

/** What one turn did to a group's evidence. */
export interface TrapChange {
  readonly group: string;
  readonly before: TrapEvidence;
  readonly after: TrapEvidence;
  /** The entries that it skipped. */
  readonly held: readonly QueueEntry[];
}

/** What one turn has learned. `marks` are hashes of what its pages said. */
export interface TrapLessons {
  readonly changes: readonly TrapChange[];
  readonly marks: readonly string[];
}
