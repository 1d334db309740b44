import pLimit, { type LimitFunction } from 'p-limit';

/** Lets so many turns run side by side, or one of them with the process to itself, so that a death can be pinned on one page. */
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

  together<T>(work: () => Promise<T>): Promise<T> {
    return this.limit(async () => {
      while (this.closedUntil) await this.closedUntil;
      const running = work();
      this.sharing.add(running);
      return running.finally(() => this.sharing.delete(running));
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
