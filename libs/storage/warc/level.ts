const SAMPLES = 1024;
/** Two compressed bytes are equal once in 256 times, and two of a text ten times as often or more. */
const MAX_COINCIDENCE = 1.25 / 256;

const counts = new Uint16Array(256);

/** The chance that two of the bytes are equal, judged from a sample that is spread over all of them. */
function coincidenceOf(bytes: Buffer): number {
  // An odd step does not fall in with the size of a format's fields.
  const step = Math.floor(bytes.length / SAMPLES) | 1;
  counts.fill(0);
  let taken = 0;
  let equalPairs = 0;
  for (let at = 0; at < bytes.length; at += step) {
    const byte = bytes[at] as number;
    const earlier = counts[byte] as number;
    counts[byte] = earlier + 1;
    equalPairs += earlier;
    taken++;
  }
  return equalPairs / ((taken * (taken - 1)) / 2);
}

/**
 * zlib's level for these bytes. Those that are compressed already, such as an image or a gzipped page, are only stored,
 * which is ten times as fast. Level 1 takes two thirds of the time of level 6, for files about a tenth larger.
 */
export const levelFor = (bytes: Buffer): 0 | 1 => (coincidenceOf(bytes) < MAX_COINCIDENCE ? 0 : 1);
