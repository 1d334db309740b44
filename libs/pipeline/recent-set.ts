import { randomInt } from 'node:crypto';

/** The first generation holds 2 ** this many strings, and each later one twice as many, up to the limit. */
const FIRST_BITS = 15;

/**
 * The strings met lately, in two generations. It is asked for every link, and a Set of them took three times as long,
 * so it keeps 64-bit hashes in flat tables. They are seeded at random, so that no site can choose URLs that collide.
 */
export class RecentSet {
  /** Each cell is a hash's two halves, and empty if both are 0. At most half of the cells are taken. */
  private young: Int32Array;
  private old: Int32Array;
  private size = 0;
  private readonly mostLength: number;
  private readonly seeds = [randomInt(2 ** 32) | 0, randomInt(2 ** 32) | 0] as const;
  /** The hash of the string in hand. */
  private readonly hash = new Int32Array(2);

  /** A generation holds 2 ** `bits` strings at most, in 16 bytes each. */
  constructor(bits: number) {
    this.mostLength = 4 << bits;
    this.young = new Int32Array(4 << Math.min(bits, FIRST_BITS));
    this.old = new Int32Array(4);
  }

  has(text: string): boolean {
    this.take(text);
    if (isTaken(this.young, this.cellIn(this.young))) return true;
    if (!isTaken(this.old, this.cellIn(this.old))) return false;
    this.keep();
    return true;
  }

  add(text: string): void {
    this.take(text);
    this.keep();
  }

  private take(text: string): void {
    let low = this.seeds[0];
    let high = this.seeds[1];
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      low = Math.imul(low ^ code, 0x9e3779b1);
      low ^= low >>> 15;
      high = Math.imul(high + code, 0x85ebca77);
      high ^= high >>> 13;
    }
    this.hash[0] = low;
    this.hash[1] = high;
  }

  /** Where the hash is, or would go. */
  private cellIn(table: Int32Array): number {
    const { hash } = this;
    const last = table.length - 2;
    let at = (hash[0] as number) & last;
    while (isTaken(table, at) && (table[at] !== hash[0] || table[at + 1] !== hash[1])) at = (at + 2) & last;
    return at;
  }

  private keep(): void {
    const at = this.cellIn(this.young);
    if (isTaken(this.young, at)) return;
    this.young.set(this.hash, at);
    if (++this.size < this.young.length / 4) return;
    this.old = this.young;
    this.young = new Int32Array(Math.min(2 * this.old.length, this.mostLength));
    this.size = 0;
  }
}

const isTaken = (table: Int32Array, at: number): boolean => table[at] !== 0 || table[at + 1] !== 0;
