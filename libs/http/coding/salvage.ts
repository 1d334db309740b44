import { constants } from 'node:buffer';
import type { Format } from './formats.ts';

const CHUNK_SIZE = 64 * 1024;
/** Damage is most often in the last bytes: a wrong checksum, or a comment that a cache has added. */
const LIKELY_DAMAGE = 256;

/**
 * Decodes what comes before the first damage or the end of the input, to at most `limit` bytes.
 * node:zlib gives no output at damage or past a limit, so this bisects for the longest start of the input that decodes.
 */
export function salvage(format: Format, input: Buffer, limit: number): Buffer {
  // The room above the limit ensures that some start of a long stream both reaches the limit and decodes.
  const maxOutputLength = Math.min(limit + Math.max(limit, format.maxOutputPerByte), constants.MAX_LENGTH);
  const options = { finishFlush: format.partialFlush, maxOutputLength, chunkSize: CHUNK_SIZE };
  const firstTries = [input.length, input.length - LIKELY_DAMAGE].filter((length) => length > 0);
  let output: Buffer = Buffer.alloc(0);
  let longestGood = 0;
  let shortestBad = input.length + 1;
  while (shortestBad - longestGood > 1 && output.length < limit) {
    const length = firstTries.shift() ?? Math.floor((longestGood + shortestBad) / 2);
    try {
      output = format.decode(input.subarray(0, length), options);
      longestGood = length;
    } catch {
      shortestBad = length;
    }
  }
  return output.subarray(0, limit);
}
