import { Gate } from './gate.ts';

/** Turns end early once their pages together take this much memory. */
const MAX_RETAINED_BYTES = 32_000_000;

/** At the default pace a slot rests for two thirds of its time, so it takes this many to keep a place busy. */
const KEPT_STAYS_A_PLACE = 3;

const TURN_MS = { least: 3000, most: 15_000 } as const;
const TURN_SPREAD = 0.3;

/** What all the turns in one process share, whichever crawl they serve. */
export class Load {
  readonly gate: Gate;
  readonly concurrency: number;
  /** One for each crawl that the process serves. */
  sessions = 0;
  turns = 0;
  keptStays = 0;
  bytes = 0;

  constructor(concurrency: number) {
    this.concurrency = concurrency;
    this.gate = new Gate(concurrency);
  }

  beginTurn(): void {
    this.turns++;
  }

  endTurn(bytes: number): void {
    this.turns--;
    this.bytes -= bytes;
  }

  /** How many jobs a session that has `own` turns should take: what the others leave, and at least an equal share. */
  shareFor(own: number): number {
    return Math.max(Math.ceil(this.concurrency / this.sessions), this.concurrency - (this.turns - own));
  }

  get canKeepStay(): boolean {
    return this.keptStays < KEPT_STAYS_A_PLACE * this.concurrency;
  }

  /** Short turns keep the counters fresh. With many at once they grow, as each costs as much as several pages. */
  get turnMs(): number {
    return Math.min(Math.max(50 * this.turns, TURN_MS.least), TURN_MS.most);
  }

  /** A little under `turnMs`, by chance, so that turns that began together do not all commit within one gap. */
  drawTurnMs(): number {
    return Math.max(this.turnMs * (1 - TURN_SPREAD * Math.random()), TURN_MS.least);
  }

  get hasRoom(): boolean {
    return this.bytes < MAX_RETAINED_BYTES && !this.gate.isClosing;
  }
}
