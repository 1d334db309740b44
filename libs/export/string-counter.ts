import { hashKey, KeyTable } from '../base/tables/index.ts';

/** Counts any number of strings in bounded memory. */
export class StringCounter {
  private readonly counts = new KeyTable();

  has(key: string): boolean {
    return this.countOf(key) > 0;
  }

  countOf(key: string): number {
    return Number(this.counts.get(hashKey(key)) ?? 0);
  }

  /** Gives the number of times that the key has now been added. */
  add(key: string): number {
    const hashed = hashKey(key);
    const count = (this.counts.get(hashed) ?? 0n) + 1n;
    this.counts.set(hashed, count);
    return Number(count);
  }
}
