import { LATEST, timeLabelOf } from './addresses.ts';
import type { StoredCopy } from './copies.ts';

export interface PageVersion {
  /** When it was first captured, in milliseconds. */
  readonly at: number;
  /** The time at which to replay it. */
  readonly time: string;
}

/**
 * The copies that differ from the one before. Each is replayed at half way to the next copy: by then its own crawl has
 * fetched its styles and neighbours, and the next crawl has not begun.
 */
export function versionsOf(copies: readonly StoredCopy[]): PageVersion[] {
  const versions = copies.flatMap(({ at, digest, status }, n) => {
    const before = copies[n - 1];
    if (before && before.digest === digest && before.status === status) return [];
    return [{ at, time: timeLabelOf((at + (copies[n + 1]?.at ?? at)) / 2) }];
  });
  return versions.map((version) => (version === versions.at(-1) ? { ...version, time: LATEST } : version));
}
