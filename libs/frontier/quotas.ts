// --max-pages over several partitions: each may lease only within its quota, and the quotas add up to the limit at most.
import type { Partitions } from './partitions.ts';

/** What a partition has of the limit. */
export interface Usage {
  readonly fetched: number;
  readonly active: number;
  readonly quota: number;
  /** It has a slot that could go now. */
  readonly isDue: boolean;
}

const sumOf = (numbers: readonly number[]): number => numbers.reduce((sum, each) => sum + each, 0);
const usedBy = ({ fetched, active }: Usage): number => fetched + active;
const isStarved = (usage: Usage): boolean => usage.isDue && usage.quota <= usedBy(usage);

/**
 * The quotas that the partitions should have, or undefined if theirs will do. Half of what is left is spread evenly,
 * and the rest goes to those that have run out. One that is about to use its last page keeps it.
 */
export function wantedQuotas(usages: readonly Usage[], maxPages: number): number[] | undefined {
  const kept = usages.map((usage) => usedBy(usage) + (usage.isDue && !isStarved(usage) ? 1 : 0));
  const left = maxPages - sumOf(kept);
  const starved = usages.filter(isStarved);
  if (starved.length === 0 || left <= 0) return undefined;
  const even = Math.floor(left / 2 / usages.length);
  const rest = left - even * usages.length;
  return usages.map((usage, at) => {
    const place = starved.indexOf(usage);
    const extra = place < 0 ? 0 : Math.ceil((rest - place) / starved.length);
    return (kept[at] ?? 0) + even + extra;
  });
}

interface Handout {
  readonly round: number;
  readonly revision: number;
  readonly maxPages: number;
}

/** Moves the quotas towards `wanted`. It gives up where another round or other options have come between. */
export async function setQuotas(
  partitions: Partitions,
  wanted: readonly number[],
  { maxPages, ...terms }: Handout,
): Promise<void> {
  const lowered = await partitions.map((scripts) =>
    scripts.runConfirmed<{ quota?: number }>('quota', { ...terms, lowerTo: wanted[scripts.partition] }),
  );
  const quotas = lowered.flatMap(({ quota }) => quota ?? []);
  if (quotas.length < lowered.length) return;
  let free = maxPages - sumOf(quotas);
  await partitions.map(async (scripts) => {
    const quota = quotas[scripts.partition] ?? 0;
    const raise = Math.min(free, (wanted[scripts.partition] ?? 0) - quota);
    if (raise <= 0) return;
    free -= raise;
    await scripts.run('quota', { ...terms, raiseTo: quota + raise });
  });
}
