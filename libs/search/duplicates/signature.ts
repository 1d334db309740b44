/** Fewer words than this say too little to call two pages the same. */
const MIN_WORDS = 30;
const BANDS = 20;
const BAND_BITS = 24;
/** A word counts this often at most, so that "the" does not decide the simhash. */
const MAX_WEIGHT = 4;
const CELLS = 256;

/** The least resemblance of a near copy. */
export const MIN_NEAR_RESEMBLANCE = 0.8;

export interface Signature {
  /** A simhash of the words, cut into lookup keys. Texts that share a key are candidates. */
  readonly bands: readonly number[];
  /** A MinHash of the runs of three words, a byte a cell, which confirms a candidate. */
  readonly sketch: Uint8Array;
}

function mix(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}

/** Each word's FNV-1a, in one pass: a call into node:crypto for each word would cost more than the rest of the page. */
function hashesOf(words: string): Int32Array {
  const { length } = words;
  const hashes = new Int32Array((length + 1) >> 1);
  let count = 0;
  let hash = 0;
  for (let at = 0; at <= length; at++) {
    const code = at < length ? words.charCodeAt(at) : 0;
    if ((code >= 0x61 && code <= 0x7a) || code >= 0x80 || (code >= 0x30 && code <= 0x39)) {
      hash = Math.imul((hash || 0x811c9dc5) ^ code, 0x01000193);
    } else if (hash) {
      hashes[count++] = hash;
      hash = 0;
    }
  }
  return hashes.subarray(0, count);
}

interface WeightedWords {
  readonly hashes: Int32Array;
  readonly weights: Int32Array;
  readonly total: number;
}

/** Each distinct word once, found through an open-addressed table, since a Map would box these hashes. */
function weightedWordsOf(all: Int32Array): WeightedWords {
  const table = new Int32Array(4 << (31 - Math.clz32(all.length)));
  const hashes = new Int32Array(all.length + 1);
  const weights = new Int32Array(all.length + 1);
  let count = 0;
  let total = 0;
  for (let at = 0; at < all.length; at++) {
    const hash = all[at] ?? 0;
    let cell = mix(hash) & (table.length - 1);
    while (table[cell] && hashes[table[cell] ?? 0] !== hash) cell = (cell + 1) & (table.length - 1);
    table[cell] ||= ++count;
    const index = table[cell] ?? 0;
    if (weights[index] === MAX_WEIGHT) continue;
    hashes[index] = hash;
    weights[index] = (weights[index] ?? 0) + 1;
    total++;
  }
  return { hashes: hashes.subarray(1, count + 1), weights: weights.subarray(1, count + 1), total };
}

function addAt(sums: Int32Array, cell: number, weight: number): void {
  sums[cell] = (sums[cell] ?? 0) + weight;
}

/**
 * One band of the simhash: a bit is set where most of the words' weight has it set. Weights are first summed by the
 * value of six bits at a time, which takes a sixth of the additions.
 */
function bandOf({ hashes, weights, total }: WeightedWords, band: number, sums: Int32Array): number {
  const seed = mix(band + 1);
  sums.fill(0);
  for (let at = 0; at < hashes.length; at++) {
    const bits = mix((hashes[at] ?? 0) ^ seed);
    const weight = weights[at] ?? 0;
    // As a loop, these four take twice the time.
    addAt(sums, bits & 63, weight);
    addAt(sums, 64 + ((bits >>> 6) & 63), weight);
    addAt(sums, 128 + ((bits >>> 12) & 63), weight);
    addAt(sums, 192 + ((bits >>> 18) & 63), weight);
  }
  let key = band;
  for (let part = 0; part < BAND_BITS / 6; part++) {
    for (let bit = 1; bit < 64; bit *= 2) {
      let votes = 0;
      for (let value = bit; value < 64; value = (value + 1) | bit) votes += sums[part * 64 + value] ?? 0;
      key = key * 2 + Number(votes * 2 > total);
    }
  }
  return key;
}

/** One hash a run: its low bits choose a cell, which keeps a byte of the least hash that it saw, or 0 if it saw none. */
function sketchOf(hashes: Int32Array): Uint8Array {
  const least = new Int32Array(CELLS);
  for (let at = 2; at < hashes.length; at++) {
    const pair = mix((mix(hashes[at - 2] ?? 0) + (hashes[at - 1] ?? 0)) | 0);
    const hash = mix((pair + (hashes[at] ?? 0)) | 0);
    const cell = hash & (CELLS - 1);
    const held = least[cell] ?? 0;
    if (held === 0 || hash >>> 0 < held >>> 0) least[cell] = hash;
  }
  const sketch = new Uint8Array(CELLS);
  for (let cell = 0; cell < CELLS; cell++) {
    const hash = least[cell] ?? 0;
    if (hash !== 0) sketch[cell] = 1 + ((mix(hash) >>> 0) % 255);
  }
  return sketch;
}

/**
 * Of words as `splitWords` gives them; undefined for a text that is nearly empty. The values are stored, so changing
 * them changes the index's format.
 */
export function signatureOf(words: string): Signature | undefined {
  const hashes = hashesOf(words);
  if (hashes.length < MIN_WORDS) return undefined;
  const weighted = weightedWordsOf(hashes);
  const sums = new Int32Array((BAND_BITS / 6) * 64);
  return { bands: Array.from({ length: BANDS }, (_, band) => bandOf(weighted, band, sums)), sketch: sketchOf(hashes) };
}

/** Estimates the share of their runs of three words that two texts have in common. */
export function resemblance(one: Uint8Array, other: Uint8Array): number {
  let filled = 0;
  let same = 0;
  for (let cell = 0; cell < CELLS; cell++) {
    if (one[cell] === 0 && other[cell] === 0) continue;
    filled++;
    if (one[cell] === other[cell]) same++;
  }
  return same / filled;
}
