import { hash, randomInt } from 'node:crypto';
import { Scratch } from './scratch.ts';

const BUCKET_BYTES = 2048;
/** The first 16 bytes of a bucket hold its count. */
const BUCKET_KEYS = BUCKET_BYTES / 16 - 1;

/** 64 bits that stand for a text. */
export const hashKey = (text: string): bigint => hash('sha256', text, 'buffer').readBigInt64BE();

/** Cells of 16 bytes, counted from 1: a key in two halves, then its value. */
class Bucket {
  readonly bytes = Buffer.alloc(BUCKET_BYTES);
  readonly halves = new Int32Array(this.bytes.buffer);
  readonly words = new BigInt64Array(this.bytes.buffer);

  get count(): number {
    return this.halves[0] ?? 0;
  }

  clear(): void {
    this.halves[0] = 0;
  }

  /** The key's cell, or 0. */
  find(low: number, high: number): number {
    const { halves } = this;
    for (let cell = this.count; cell > 0; cell--) {
      if (halves[4 * cell] === low && halves[4 * cell + 1] === high) return cell;
    }
    return 0;
  }

  /** Returns the new cell. */
  add(low: number, high: number): number {
    const cell = this.count + 1;
    this.halves[0] = cell;
    this.halves[4 * cell] = low;
    this.halves[4 * cell + 1] = high;
    return cell;
  }
}

/** Splits a key into its halves, with no bigint arithmetic. */
const wholeKey = new BigInt64Array(1);
const keyHalves = new Int32Array(wholeKey.buffer);

/** A 64-bit number for each 64-bit key, such as a URL's fingerprint. A use costs at most one read and one write. */
export class KeyTable {
  isEmpty = true;
  private scratch = new Scratch();
  private buckets = 1;
  /** Random, so that no site can choose URLs that crowd one bucket. */
  private readonly lowFactor = randomInt(2 ** 32) | 1;
  private readonly highFactor = randomInt(2 ** 32) | 1;
  private readonly loaded = new Bucket();
  private loadedNumber = 0;
  private isUnsaved = true;

  get(key: bigint): bigint | undefined {
    wholeKey[0] = key;
    const cell = this.load(keyHalves[0] ?? 0, keyHalves[1] ?? 0);
    return cell === 0 ? undefined : this.loaded.words[2 * cell + 1];
  }

  set(key: bigint, value: bigint): void {
    wholeKey[0] = key;
    const low = keyHalves[0] ?? 0;
    const high = keyHalves[1] ?? 0;
    const cell = this.load(low, high);
    while (cell === 0 && this.loaded.count === BUCKET_KEYS) {
      this.grow();
      this.load(low, high);
    }
    this.loaded.words[2 * (cell || this.loaded.add(low, high)) + 1] = value;
    this.isUnsaved = true;
    this.isEmpty = false;
  }

  /** Frees its file at once. It cannot be used after that. */
  close(): void {
    this.scratch.close();
  }

  /** With twice the buckets, the keys of bucket n go to 2n and 2n + 1. */
  private bucketOf(low: number, high: number): number {
    const sum = Math.imul(low, this.lowFactor) + Math.imul(high, this.highFactor);
    const mixed = Math.imul(sum ^ (sum >>> 15), this.lowFactor) >>> 0;
    return Math.floor((mixed / 2 ** 32) * this.buckets);
  }

  /** Loads the key's bucket, and returns its cell there or 0. */
  private load(low: number, high: number): number {
    const number = this.bucketOf(low, high);
    if (number !== this.loadedNumber) {
      this.save();
      this.scratch.read(number * BUCKET_BYTES, this.loaded.bytes);
      this.loadedNumber = number;
    }
    return this.loaded.find(low, high);
  }

  private save(): void {
    if (this.isUnsaved) this.scratch.write(this.loadedNumber * BUCKET_BYTES, this.loaded.bytes);
    this.isUnsaved = false;
  }

  private grow(): void {
    this.save();
    const { scratch: old, loaded } = this;
    const even = new Bucket();
    const odd = new Bucket();
    this.scratch = new Scratch();
    this.buckets *= 2;
    this.loadedNumber = -1;
    for (let number = 0; number < this.buckets; number += 2) {
      old.read((number / 2) * BUCKET_BYTES, loaded.bytes);
      even.clear();
      odd.clear();
      for (let cell = 1; cell <= loaded.count; cell++) {
        const low = loaded.halves[4 * cell] ?? 0;
        const high = loaded.halves[4 * cell + 1] ?? 0;
        const home = this.bucketOf(low, high) === number ? even : odd;
        home.words[2 * home.add(low, high) + 1] = loaded.words[2 * cell + 1] ?? 0n;
      }
      this.scratch.write(number * BUCKET_BYTES, even.bytes);
      this.scratch.write((number + 1) * BUCKET_BYTES, odd.bytes);
    }
    old.close();
  }
}
