import { StringTable } from '../../base/tables/index.ts';
import type { LogLine } from '../page-log/index.ts';

/** Which superseded versions go. One goes if either limit says so, and a URL's latest never does. */
export interface Retention {
  /** For each URL, the latest included. */
  readonly versions?: number | undefined;
  /** How long a version is kept once a newer one has replaced it. */
  readonly ms?: number | undefined;
  /** Whatever the limits say, every version stays that was current at this time or since. */
  readonly keepFrom?: number | undefined;
}

export const limitsVersions = ({ versions, ms }: Retention = {}): boolean => versions !== undefined || ms !== undefined;

export const isVersion = ({ kind, outcome }: LogLine): boolean => kind === 'page' && outcome === 'fetched';

/** Of one URL's versions, by `leasedAt`. */
interface Marks {
  /** The latest first, and only as many as are kept. */
  readonly newest: readonly number[];
  /** The one that was current when the period began, or 0. */
  readonly atCutoff: number;
  readonly atKeepFrom: number;
}

/** Is shown all the versions, in any order, and then asked about each. */
export class VersionSurvey {
  private readonly marks = new StringTable<Marks>();
  private readonly count: number;
  /** In microseconds, as `leasedAt` is. */
  private readonly cutoff: number;
  private readonly keepFrom: number;

  constructor({ versions = 0, ms = Infinity, keepFrom = Infinity }: Retention, now: number) {
    this.count = versions;
    this.cutoff = (now - ms) * 1000;
    this.keepFrom = keepFrom * 1000;
  }

  note({ key, leasedAt }: LogLine): void {
    const { newest = [], atCutoff = 0, atKeepFrom = 0 } = this.marks.get(key) ?? {};
    this.marks.set(key, {
      newest: [...new Set([leasedAt, ...newest])].sort((a, b) => b - a).slice(0, this.count),
      atCutoff: leasedAt <= this.cutoff ? Math.max(leasedAt, atCutoff) : atCutoff,
      atKeepFrom: leasedAt < this.keepFrom ? Math.max(leasedAt, atKeepFrom) : atKeepFrom,
    });
  }

  isKept(line: LogLine): boolean {
    return line.leasedAt >= this.oldestKeptOf(line);
  }

  /** The `leasedAt` from which the versions of the line's URL are kept. */
  oldestKeptOf({ key }: LogLine): number {
    const { newest = [], atCutoff = 0, atKeepFrom = 0 } = this.marks.get(key) ?? {};
    return Math.min(atKeepFrom, Math.max(newest.at(-1) ?? 0, atCutoff));
  }

  close(): void {
    this.marks.close();
  }
}
