// Tables of 64-bit keys in typed arrays, where a Map takes over 100 bytes an entry and ends at 16 million.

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

  forEach(visit: (low: number, high: number, cell: number) => void): void {
    for (let cell = 0; cell < this.capacity; cell++) {
      if (this.isTaken(cell)) visit(this.halves[2 * cell] ?? 0, this.halves[2 * cell + 1] ?? 0, cell);
    }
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
const lowOf = (key: bigint): number => Number(BigInt.asIntN(32, key));
const highOf = (key: bigint): number => Number(BigInt.asIntN(32, key >> 32n));

/** A 64-bit number for each URL fingerprint, in 16 bytes a cell. It grows as needed. */
export class KeyTable {
  private keys = new KeySet(1024);
  private values = new BigInt64Array(this.keys.capacity);

  get isEmpty(): boolean {
    return this.keys.size === 0;
  }

  get(key: bigint): bigint | undefined {
    const cell = this.keys.find(lowOf(key), highOf(key));
    return cell === -1 ? undefined : this.values[cell];
  }

  set(key: bigint, value: bigint): void {
    this.values[this.keys.add(lowOf(key), highOf(key))] = value;
    if (this.keys.size > this.keys.capacity * 0.75) this.grow();
  }

  private grow(): void {
    const { keys, values } = this;
    this.keys = new KeySet(2 * keys.capacity);
    this.values = new BigInt64Array(this.keys.capacity);
    keys.forEach((low, high, cell) => {
      this.values[this.keys.add(low, high)] = values[cell] ?? 0n;
    });
  }
}
