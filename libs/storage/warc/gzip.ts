import { crc32, gzipSync } from 'node:zlib';
import { levelFor } from './level.ts';

const WINDOW_BITS = { min: 9, max: 15 } as const;
/** zlib keeps this much of its window for looking ahead. */
const LOOKAHEAD_BYTES = 262;
/** Room for gzip's header and trailer, and for bytes that do not shrink. */
const SPARE_BYTES = 128;

/** A record this small, such as a request's, would shrink by a third at the cost of setting up zlib. */
const MAX_SMALL_BYTES = 1024;

// The layout of RFC 1952 and 1951.
const HEADER = Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff]);
const TRAILER_BYTES = 8;
const BLOCK_HEAD_BYTES = 5;
const MAX_BLOCK_BYTES = 0xffff;

/** What zlib makes at level 0, without the cost of setting it up. */
function storedMember(bytes: Buffer): Buffer {
  const blocks = Math.max(1, Math.ceil(bytes.length / MAX_BLOCK_BYTES));
  const member = Buffer.allocUnsafeSlow(HEADER.length + blocks * BLOCK_HEAD_BYTES + bytes.length + TRAILER_BYTES);
  let at = HEADER.copy(member);
  for (let index = 0; index < blocks; index++) {
    const block = bytes.subarray(index * MAX_BLOCK_BYTES, (index + 1) * MAX_BLOCK_BYTES);
    at = member.writeUInt8(index === blocks - 1 ? 1 : 0, at);
    at = member.writeUInt16LE(block.length, at);
    at = member.writeUInt16LE(block.length ^ 0xffff, at);
    at += block.copy(member, at);
  }
  at = member.writeUInt32LE(crc32(bytes), at);
  member.writeUInt32LE(bytes.length, at);
  return member;
}

/** zlib sets up its tables anew for each call, so they are sized to the input. */
export function gzipMember(bytes: Buffer): Buffer {
  const level = bytes.length <= MAX_SMALL_BYTES ? 0 : levelFor(bytes);
  if (level === 0) return storedMember(bytes);
  const bitsToFit = Math.ceil(Math.log2(bytes.length + LOOKAHEAD_BYTES));
  const windowBits = Math.min(Math.max(bitsToFit, WINDOW_BITS.min), WINDOW_BITS.max);
  const memLevel = Math.min(windowBits - 6, 8);
  const zipped = gzipSync(bytes, { level, windowBits, memLevel, chunkSize: bytes.length + SPARE_BYTES });
  // The result is a slice of a larger buffer, which a record that waits for its commit would keep alive.
  const member = Buffer.allocUnsafeSlow(zipped.length);
  zipped.copy(member);
  return member;
}
