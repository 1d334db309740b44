import { randomInt } from 'node:crypto';
import { KeySet } from '../base/index.ts';

/** The first generation holds 2 ** this many strings, and each later one twice as many, up to the limit. */
const FIRST_BITS = 15;

/**
 * The strings met lately, in two generations. It is asked for every link, and a Set of them took three times as long,
 * so it keeps 64-bit hashes in flat tables. They are seeded at random, so that no site can choose URLs that collide.
 */
export class RecentSet {
  /** A generation ends when half of its cells are taken. */
  private young: KeySet;
  private old = new KeySet(2);
  private readonly maxCapacity: number;
  private readonly seeds = [randomInt(2 ** 32) | 0, randomInt(2 ** 32) | 0] as const;
  /** The halves of the last string's hash. */
  private low = 0;
  private high = 0;

  /** A generation holds 2 ** `bits` strings at most, in 16 bytes each. */
  constructor(bits: number) {
    this.maxCapacity = 2 << bits;
    this.young = new KeySet(2 << Math.min(bits, FIRST_BITS));
  }

  has(text: string): boolean {
    this.hash(text);
    if (this.young.find(this.low, this.high) !== -1) return true;
    if (this.old.find(this.low, this.high) === -1) return false;
    this.keepHash();
    return true;
  }

  add(text: string): void {
    this.hash(text);
    this.keepHash();
  }

  private hash(text: string): void {
    let low = this.seeds[0];
    let high = this.seeds[1];
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      low = Math.imul(low ^ code, 0x9e3779b1);
      low ^= low >>> 15;
      high = Math.imul(high + code, 0x85ebca77);
      high ^= high >>> 13;
    }
    this.low = low;
    this.high = high;
  }

  private keepHash(): void {
    this.young.add(this.low, this.high);
    if (this.young.size < this.young.capacity / 2) return;
    this.old = this.young;
    this.young = new KeySet(Math.min(2 * this.old.capacity, this.maxCapacity));
  }
}
