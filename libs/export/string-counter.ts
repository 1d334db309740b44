import { hash } from 'node:crypto';

/** A cell holds 96 bits of a key's hash, then its count. */
const CELL = 4;
/** The count's place in its cell. An empty cell has 0 there. */
const COUNT = 3;
const MAX_LOAD = 0.75;

/** Counts strings in 16 bytes a cell, where a Map takes over 100 and ends at 16 million. */
export class StringCounter {
  private cells = new Uint32Array(1024 * CELL);
  private size = 0;

  has(key: string): boolean {
    return this.cells[this.find(hashWordsOf(key)) + COUNT] !== 0;
  }

  /** Gives the number of times that the key has now been added. */
  add(key: string): number {
    const words = hashWordsOf(key);
    const at = this.find(words);
    const count = (this.cells[at + COUNT] ?? 0) + 1;
    this.cells.set([...words, count], at);
    if (count === 1) this.size++;
    if (this.size * CELL > this.cells.length * MAX_LOAD) this.grow();
    return count;
  }

  private find(words: ArrayLike<number>): number {
    const { cells } = this;
    let at = ((words[0] ?? 0) * CELL) % cells.length;
    while (
      cells[at + COUNT] !== 0 &&
      (cells[at] !== words[0] || cells[at + 1] !== words[1] || cells[at + 2] !== words[2])
    ) {
      at = (at + CELL) % cells.length;
    }
    return at;
  }

  private grow(): void {
    const old = this.cells;
    this.cells = new Uint32Array(old.length * 2);
    for (let at = 0; at < old.length; at += CELL) {
      const cell = old.subarray(at, at + CELL);
      if (cell[COUNT] !== 0) this.cells.set(cell, this.find(cell));
    }
  }
}

function hashWordsOf(key: string): number[] {
  const hex = hash('sha256', key);
  return [0, 8, 16].map((at) => Number.parseInt(hex.slice(at, at + 8), 16));
}
