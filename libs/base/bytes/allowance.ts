/**
 * An amount, such as of memory, that tasks take and give back. A task may take any amount while some is left, so none
 * is too large ever to start. What is given back counts from the event loop's next round, so timers are never starved.
 */
export class Allowance {
  private readonly limit: number;
  private readonly waiting: (() => void)[] = [];
  private taken = 0;
  private returned = 0;
  private isScheduled = false;

  constructor(limit: number) {
    this.limit = limit;
  }

  get isSpent(): boolean {
    return this.taken >= this.limit;
  }

  /** Undefined if the caller may take at once. Waiters go in order, and each must take as soon as it wakes. */
  wait(): Promise<void> | undefined {
    if (!this.isSpent && this.waiting.length === 0) return undefined;
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  take(amount: number): void {
    this.taken += amount;
  }

  giveBack(amount: number): void {
    this.returned += amount;
    this.schedule();
  }

  /** Runs `work` in its turn, with one unit taken. */
  async run<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.wait();
    if (turn) await turn;
    this.take(1);
    return work().finally(() => this.giveBack(1));
  }

  private schedule(): void {
    if (this.isScheduled) return;
    this.isScheduled = true;
    setImmediate(() => this.settle());
  }

  private settle(): void {
    this.isScheduled = false;
    this.taken -= this.returned;
    this.returned = 0;
    if (this.isSpent) return;
    this.waiting.shift()?.();
    if (this.waiting.length > 0) this.schedule();
  }
}
