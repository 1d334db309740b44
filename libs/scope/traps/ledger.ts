import type { QueueEntry, TrapChange, TrapEvidence } from '../../model/index.ts';
import { EMPTY_RUN, isTrap, MAX_RANGES, NO_EVIDENCE } from './evidence.ts';

/** A page that gave nothing new. */
export interface Repeat extends Pick<TrapEvidence, 'weight' | 'needed' | 'example' | 'linkedFrom'> {
  readonly ranges: readonly string[];
}

/** One turn's copy of a host's evidence. It gives its changes as differences, so that turns can run side by side. */
export class TrapLedger {
  private readonly before: ReadonlyMap<string, TrapEvidence>;
  private readonly changed = new Map<string, TrapEvidence>();
  private readonly held = new Map<string, QueueEntry[]>();

  constructor(before: ReadonlyMap<string, TrapEvidence>) {
    this.before = before;
  }

  get isEmpty(): boolean {
    return this.before.size + this.changed.size === 0;
  }

  of(group: string): TrapEvidence {
    return this.changed.get(group) ?? this.before.get(group) ?? NO_EVIDENCE;
  }

  /** Those of these ranges that the group's run has no page from, as far as there is room to note them. */
  unsampled(group: string, ranges: readonly string[]): string[] {
    const known = this.of(group).ranges.split(' ');
    return known.length > MAX_RANGES ? [] : ranges.filter((range) => !known.includes(range));
  }

  addRepeat(group: string, { ranges, weight, needed, example, linkedFrom }: Repeat): void {
    const evidence = this.of(group);
    const unsampled = this.unsampled(group, ranges);
    this.changed.set(group, {
      ...evidence,
      repeats: evidence.repeats + 1,
      weight: evidence.weight + weight,
      needed: Math.min(evidence.needed, needed),
      samples: evidence.samples + Number(isTrap(evidence) && unsampled.length === 0),
      ranges: [evidence.ranges, ...unsampled].join(' '),
      example: evidence.repeats > 0 ? evidence.example : example,
      linkedFrom: linkedFrom && linkedFrom !== group ? linkedFrom : evidence.linkedFrom,
    });
  }

  /** Ends the run of the group, and of the groups that led to it. */
  addNew(group: string): void {
    const credited = new Set<string>();
    for (let next = group; next && !credited.has(next); next = this.of(next).linkedFrom) {
      const evidence = this.of(next);
      credited.add(next);
      if (evidence === NO_EVIDENCE) return;
      const longestGap = Math.max(evidence.longestGap, evidence.repeats);
      this.changed.set(next, { ...evidence, ...EMPTY_RUN, longestGap, resets: evidence.resets + 1 });
    }
  }

  addSkipped(group: string, entry: QueueEntry): void {
    const evidence = this.of(group);
    this.changed.set(group, { ...evidence, passed: evidence.passed + 1, skipped: evidence.skipped + 1 });
    this.held.set(group, [...(this.held.get(group) ?? []), entry]);
  }

  changes(): TrapChange[] {
    return [...this.changed].map(([group, after]) => {
      const before = this.before.get(group) ?? NO_EVIDENCE;
      return { group, before, after, held: this.held.get(group) ?? [] };
    });
  }
}
