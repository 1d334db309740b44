import { LRUCache } from 'lru-cache';

const MAX_GROUPS = 10_000;
/** The gap between checks grows by one page with each so many new ones. */
const PAGES_A_STEP = 3;
const LONGEST_GAP = 63;

/** Spares honest sites the work: the longer a group's pages have been new, the fewer of them a process examines. */
export class SpotChecks {
  private readonly groups = new LRUCache<string, { newPages: number; gap: number }>({ max: MAX_GROUPS });

  /** Call it once for each page. A group's first `firstGap` pages are not due. */
  isDue(group: string, firstGap: number): boolean {
    const state = this.groups.get(group) ?? { newPages: 0, gap: firstGap };
    if (state.gap === 0) return true;
    this.groups.set(group, state);
    state.gap--;
    state.newPages++;
    return false;
  }

  note(group: string, isNew: boolean): void {
    const newPages = isNew ? (this.groups.get(group)?.newPages ?? 0) + 1 : 0;
    this.groups.set(group, { newPages, gap: Math.min(LONGEST_GAP, Math.floor(newPages / PAGES_A_STEP)) });
  }
}
