import pLimit, { type LimitFunction } from 'p-limit';

/** One of a process's `--concurrency` places, which a turn holds except while it rests. */
export class Place {
  private readonly limit: LimitFunction;
  private free: (() => void) | undefined;

  constructor(limit: LimitFunction) {
    this.limit = limit;
  }

  /** Those who wait get theirs in order. */
  take(): Promise<void> {
    return new Promise((onTaken) => {
      void this.limit(() => {
        onTaken();
        return new Promise<void>((free) => {
          this.free = free;
        });
      });
    });
  }

  leave(): void {
    this.free?.();
    this.free = undefined;
  }
}

/** Lets so many turns work side by side, or one of them with the process to itself, so that a death can be pinned on one page. */
export class Gate {
  private readonly sharing = new Set<Promise<unknown>>();
  private closedUntil: Promise<unknown> | undefined;
  private readonly limit: LimitFunction;

  constructor(concurrency: number) {
    this.limit = pLimit(concurrency);
  }

  /** A turn waits to be alone, so the others should end. */
  get isClosing(): boolean {
    return this.closedUntil !== undefined;
  }

  async together<T>(work: (place: Place) => Promise<T>): Promise<T> {
    const place = new Place(this.limit);
    await place.take();
    while (this.closedUntil) {
      // The turns that must first end may need it.
      place.leave();
      await this.closedUntil;
      await place.take();
    }
    const running = work(place);
    this.sharing.add(running);
    return running.finally(() => {
      this.sharing.delete(running);
      place.leave();
    });
  }

  async alone<T>(work: () => Promise<T>): Promise<T> {
    while (this.closedUntil) await this.closedUntil;
    const running = Promise.allSettled(this.sharing).then(work);
    this.closedUntil = Promise.allSettled([running]).then(() => {
      this.closedUntil = undefined;
    });
    return running;
  }
}
