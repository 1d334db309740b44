import { setFlagsFromString } from 'node:v8';
import { Gate } from './gate.ts';

/** Turns end early once their pages together take this much memory. */
const MAX_CARRIED_BYTES = 32_000_000;

/**
 * V8 lets the heap grow to four times what is alive, which with a thousand turns makes a worker of 420 MB. From this
 * many on it is held to less than twice. With few turns that would cost 7% of the speed, to save little.
 */
const MANY_TURNS = 64;

/** What all the turns in one process share, whichever crawl they serve. */
export class Load {
  readonly gate = new Gate();
  readonly concurrency: number;
  turns = 0;
  bytes = 0;

  constructor(concurrency: number) {
    this.concurrency = concurrency;
  }

  beginTurn(): void {
    if (++this.turns === MANY_TURNS) setFlagsFromString('--heap-growing-percent=80');
  }

  endTurn(bytes: number): void {
    this.turns--;
    this.bytes -= bytes;
  }

  get isCrowded(): boolean {
    return this.turns >= this.concurrency;
  }

  /** Short turns keep the counters fresh. With many at once they grow, as each costs as much as several pages. */
  get turnMs(): number {
    return Math.min(Math.max(20 * this.turns, 3000), 10_000);
  }

  get hasRoom(): boolean {
    return this.bytes < MAX_CARRIED_BYTES && !this.gate.isClosing;
  }
}
