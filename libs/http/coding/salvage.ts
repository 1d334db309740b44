/**
 * Decodes a stream as far as it goes. The public synchronous calls of node:zlib drop all their output at a fault
 * or a limit, so this drives the handle beneath them, as minizlib does for npm.
 */

import type { Transform } from 'node:stream';
import type { Format } from './formats.ts';

interface Engine extends Transform {
  readonly _handle: {
    writeSync(flush: 0, input: Buffer, from: number, length: number, output: Buffer, at: number, room: number): void;
  };
  /** After a write: the room left in the output, and the input left unread. */
  readonly _writeState: readonly [number, number];
}

const stride = 1024;
const blockSize = 64 * 1024;

/** What comes before the first fault or the end of the input, to `most` bytes. */
export function salvage(format: Format, input: Buffer, most: number): Buffer {
  const { output, faultAt } = run(format, input, most, input.length);
  // The write that meets a fault reports no output, so its stride is gone over again a byte at a time.
  return faultAt === undefined ? output : run(format, input, most, faultAt).output;
}

function run(format: Format, input: Buffer, most: number, creepFrom: number): { output: Buffer; faultAt?: number } {
  const engine = format.open().on('error', () => {}) as Engine;
  const block = Buffer.allocUnsafe(blockSize);
  const parts: Buffer[] = [];
  let size = 0;
  let at = 0;
  try {
    while (size < most) {
      const length = Math.min(at < creepFrom ? stride : 1, input.length - at);
      engine._handle.writeSync(0, input, at, length, block, 0, blockSize);
      if (engine.destroyed) return { output: Buffer.concat(parts), faultAt: at };
      const [room, unread] = engine._writeState;
      if (room === blockSize && unread === length) break;
      if (room < blockSize) parts.push(Buffer.from(block.subarray(0, blockSize - room)));
      size += blockSize - room;
      at += length - unread;
    }
    return { output: Buffer.concat(parts, Math.min(size, most)) };
  } finally {
    engine.destroy();
  }
}
