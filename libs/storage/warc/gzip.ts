import { gzipSync } from 'node:zlib';

/** Level 1 takes two thirds of the time of level 6, for files about a tenth larger. */
const LEVEL = 1;
const WINDOW_BITS = { min: 9, max: 15 } as const;
/** zlib keeps this much of its window for looking ahead. */
const LOOKAHEAD_BYTES = 262;
/** Room for gzip's header and trailer, and for bytes that do not shrink. */
const SPARE_BYTES = 128;

/** zlib sets up its tables anew for each call. Sizing them to the input halves the cost of a request's record. */
export function gzipMember(bytes: Buffer): Buffer {
  const bitsToFit = Math.ceil(Math.log2(bytes.length + LOOKAHEAD_BYTES));
  const windowBits = Math.min(Math.max(bitsToFit, WINDOW_BITS.min), WINDOW_BITS.max);
  const memLevel = Math.min(windowBits - 6, 8);
  const zipped = gzipSync(bytes, { level: LEVEL, windowBits, memLevel, chunkSize: bytes.length + SPARE_BYTES });
  // The result is a slice of a larger buffer, which a record that waits for its commit would keep alive.
  const member = Buffer.allocUnsafeSlow(zipped.length);
  zipped.copy(member);
  return member;
}
