import { sleep } from '../../base/index.ts';
import { MAX_SHORT_GAP_MS } from '../../frontier/index.ts';
import type { Place } from './gate.ts';
import type { Load } from './load.ts';

/** After so many turns' time the slot goes back to the queue, so that other hosts and new workers get their share. */
const MAX_TURNS = 4;

/**
 * A process's time at one slot, from one job. Once it rests through a gap, it is kept: it needs its job no more, leaves
 * its place to others in each gap, and may go from one turn to the next by itself.
 */
export class Stay {
  private readonly load: Load;
  private readonly place: Place;
  private readonly endJob: () => void;
  private readonly startedAt = performance.now();
  private isKept = false;

  constructor(load: Load, place: Place, endJob: () => void) {
    this.load = load;
    this.place = place;
    this.endJob = endJob;
  }

  get mayRest(): boolean {
    return !this.load.gate.isClosing && (this.isKept || this.load.canKeepStay);
  }

  /** Whether it should take the slot's next turn, which is due in `waitMs`. */
  goesOn(waitMs: number): boolean {
    const { turnMs } = this.load;
    const hasTime = performance.now() - this.startedAt < (MAX_TURNS - 1) * turnMs;
    // In a busy process the gap runs out during the commit, and a job would only make it busier.
    const hasGaps = this.isKept || waitMs > MAX_SHORT_GAP_MS;
    return this.mayRest && hasTime && hasGaps && waitMs < turnMs;
  }

  /** Once the signal fires it returns with no place, and so must fetch nothing more. */
  async rest(ms: number, signal: AbortSignal): Promise<void> {
    if (!this.isKept) this.load.keptStays++;
    this.isKept = true;
    this.place.leave();
    this.endJob();
    await sleep(ms, signal);
    if (!signal.aborted) await this.place.take();
  }

  end(): void {
    if (this.isKept) this.load.keptStays--;
  }
}
