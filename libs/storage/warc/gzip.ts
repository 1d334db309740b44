import { constants, createGzip, gzipSync } from 'node:zlib';

/** Level 1 takes two thirds of the time of level 6, for files about a tenth larger. */
const OPTIONS = { level: 1, memLevel: 9 } as const;

const scratch = Buffer.allocUnsafeSlow(1 << 18);

/** What lies beneath zlib's synchronous calls. `_writeState[0]` is the room left in the output. */
interface Engine {
  readonly _writeState?: Uint32Array;
  readonly _handle?: {
    reset(): void;
    writeSync?(flush: number, input: Buffer, from: number, length: number, out: Buffer, at: number, room: number): void;
  };
}

// gzipSync builds a stream and 400 kB of state for each call, which is a tenth of its time for a page and half for a
// request. One engine is kept instead, where Node has it in this shape.
const { _handle: handle, _writeState: state } = createGzip(OPTIONS) as Engine;

/** These parts as one gzip member. */
export function gzipMember(parts: readonly Buffer[], length: number): Buffer {
  if (!handle?.writeSync || !state || length > scratch.length * 0.9)
    return gzipSync(Buffer.concat(parts, length), OPTIONS);
  handle.reset();
  let end = 0;
  for (const [at, part] of parts.entries()) {
    const flush = at === parts.length - 1 ? constants.Z_FINISH : constants.Z_NO_FLUSH;
    handle.writeSync(flush, part, 0, part.length, scratch, end, scratch.length - end);
    end = scratch.length - (state[0] ?? 0);
  }
  // Not from Node's shared pool, where a record that waits for its commit would keep three times its size alive.
  const member = Buffer.allocUnsafeSlow(end);
  scratch.copy(member, 0, 0, end);
  return member;
}
