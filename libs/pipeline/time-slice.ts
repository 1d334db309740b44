import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 20;

/** Cuts a long loop into slices, between which timers and sockets are served: `if (slice.isUp) await slice.next()`. */
export class TimeSlice {
  private endsAt = performance.now() + SLICE_MS;

  get isUp(): boolean {
    return performance.now() >= this.endsAt;
  }

  async next(): Promise<void> {
    await setImmediate();
    this.endsAt = performance.now() + SLICE_MS;
  }
}
