/** Fewer words than this say too little to call two pages the same. */
const MIN_WORDS = 30;
const BANDS = 20;
const BAND_BITS = 24;
/** A word counts this often at most, so that "the" does not decide the simhash. */
const MAX_WEIGHT = 4;
const CELLS = 256;

/** The least resemblance of a near copy. */
export const NEAR = 0.8;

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

/** FNV-1a. It runs on every word of a crawl, where a call into node:crypto costs a microsecond. */
function hashOf(word: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < word.length; at++) hash = Math.imul(hash ^ word.charCodeAt(at), 0x01000193);
  return hash;
}

/** Each word's hash, as often as it votes. */
function votersOf(hashes: Int32Array): Int32Array {
  return hashes.toSorted().filter((hash, at, sorted) => sorted[at - MAX_WEIGHT] !== hash);
}

function bandOf(voters: Int32Array, band: number): number {
  const seed = mix(band + 1);
  const votes = new Int32Array(BAND_BITS);
  // A lane counts three bits at once, a byte for each, and is emptied before a byte can overflow.
  const lanes = new Int32Array(8);
  for (let from = 0; from < voters.length; from += 255) {
    for (let at = from, end = Math.min(from + 255, voters.length); at < end; at++) {
      const bits = mix((voters[at] ?? 0) ^ seed);
      for (let lane = 0; lane < 8; lane++) lanes[lane] = (lanes[lane] ?? 0) + ((bits >>> lane) & 0x010101);
    }
    for (let bit = 0; bit < BAND_BITS; bit++) {
      votes[bit] = (votes[bit] ?? 0) + (((lanes[bit & 7] ?? 0) >>> (bit & ~7)) & 255);
    }
    lanes.fill(0);
  }
  return votes.reduce((key, count) => key * 2 + Number(count * 2 > voters.length), band);
}

/** One hash a run: its low bits choose a cell, which keeps a byte of the least hash that it saw, or 0 if it saw none. */
function sketchOf(hashes: Int32Array): Uint8Array {
  const least = new Uint32Array(CELLS);
  for (let at = 2; at < hashes.length; at++) {
    const hash = mix(mix(mix(hashes[at - 2] ?? 0) + (hashes[at - 1] ?? 0)) + (hashes[at] ?? 0)) >>> 0;
    const held = least[hash % CELLS];
    if (!held || hash < held) least[hash % CELLS] = hash;
  }
  return Uint8Array.from(least, (hash) => hash && 1 + ((mix(hash) >>> 0) % 255));
}

/** Undefined for a text that is nearly empty. The values are stored, so changing them changes the index's format. */
export function signatureOf(words: readonly string[]): Signature | undefined {
  if (words.length < MIN_WORDS) return undefined;
  const hashes = new Int32Array(words.map(hashOf));
  const voters = votersOf(hashes);
  return { bands: Array.from({ length: BANDS }, (_, band) => bandOf(voters, band)), sketch: sketchOf(hashes) };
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
