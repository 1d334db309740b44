import { crc32, gzipSync } from 'node:zlib';

/** Level 1 takes two thirds of the time of level 6, for files about a tenth larger. */
const LEVEL = 1;
const WINDOW_BITS = { min: 9, max: 15 } as const;
/** zlib keeps this much of its window for looking ahead. */
const LOOKAHEAD_BYTES = 262;
/** Room for gzip's header and trailer, and for bytes that do not shrink. */
const SPARE_BYTES = 128;

/** A record this small, such as a request's, would shrink by a third at the cost of setting up zlib. */
const MAX_STORED_BYTES = 1024;
/** gzip's header, and the first byte of a final block that is not compressed (RFC 1952 and 1951). */
const STORED_HEADER = Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff, 1]);

function storedMember(bytes: Buffer): Buffer {
  const member = Buffer.allocUnsafeSlow(STORED_HEADER.length + 4 + bytes.length + 8);
  let at = STORED_HEADER.copy(member);
  at = member.writeUInt16LE(bytes.length, at);
  at = member.writeUInt16LE(bytes.length ^ 0xffff, at);
  at += bytes.copy(member, at);
  at = member.writeUInt32LE(crc32(bytes), at);
  member.writeUInt32LE(bytes.length, at);
  return member;
}

/** zlib sets up its tables anew for each call, so they are sized to the input. */
export function gzipMember(bytes: Buffer): Buffer {
  if (bytes.length <= MAX_STORED_BYTES) return storedMember(bytes);
  const bitsToFit = Math.ceil(Math.log2(bytes.length + LOOKAHEAD_BYTES));
  const windowBits = Math.min(Math.max(bitsToFit, WINDOW_BITS.min), WINDOW_BITS.max);
  const memLevel = Math.min(windowBits - 6, 8);
  const zipped = gzipSync(bytes, { level: LEVEL, windowBits, memLevel, chunkSize: bytes.length + SPARE_BYTES });
  // The result is a slice of a larger buffer, which a record that waits for its commit would keep alive.
  const member = Buffer.allocUnsafeSlow(zipped.length);
  zipped.copy(member);
  return member;
}
