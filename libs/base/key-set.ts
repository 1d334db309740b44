/** Zero marks an empty cell, so the key zero gets this upper half. That collides no more often than any two hashes. */
const HIGH_OF_ZERO = 0x5bd1e995;

/** A fixed number of 8-byte cells for keys that are hashes. A key comes as two halves, which costs no bigint. */
export class KeySet {
  /** A power of two. The caller must leave some cells empty. */
  readonly capacity: number;
  size = 0;
  private readonly halves: Int32Array;

  constructor(capacity: number) {
    this.capacity = capacity;
    this.halves = new Int32Array(2 * capacity);
  }

  /** The key's cell, or -1. */
  find(low: number, high: number): number {
    const cell = this.probe(low, storedHigh(low, high));
    return this.isTaken(cell) ? cell : -1;
  }

  /** Returns the key's cell. */
  add(low: number, high: number): number {
    const stored = storedHigh(low, high);
    const cell = this.probe(low, stored);
    if (this.isTaken(cell)) return cell;
    this.halves[2 * cell] = low;
    this.halves[2 * cell + 1] = stored;
    this.size++;
    return cell;
  }

  private isTaken(cell: number): boolean {
    return this.halves[2 * cell] !== 0 || this.halves[2 * cell + 1] !== 0;
  }

  /** Where the key is, or would go. */
  private probe(low: number, high: number): number {
    const { halves } = this;
    const mask = this.capacity - 1;
    let cell = low & mask;
    while (this.isTaken(cell) && (halves[2 * cell] !== low || halves[2 * cell + 1] !== high)) cell = (cell + 1) & mask;
    return cell;
  }
}

const storedHigh = (low: number, high: number): number => (low === 0 && high === 0 ? HIGH_OF_ZERO : high);
