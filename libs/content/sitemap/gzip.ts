// Members are inflated raw: gunzip loses its last output when junk, such as a cache's comment, follows a file.
import { constants, createInflateRaw, inflateRawSync } from 'node:zlib';

const HAS_CRC = 2;
const HAS_EXTRA = 4;
const HAS_NAME = 8;
const HAS_COMMENT = 16;
const TRAILER_BYTES = 8;
const MAX_MEMBERS = 50_000;

export const isGzip = (body: Buffer): boolean => body[0] === 0x1f && body[1] === 0x8b;

/** The content in pieces, as far as it can be read. Calls `onDamage` when that is not to its end. */
export async function* gunzipped(body: Buffer, onDamage: () => void): AsyncIterable<Buffer> {
  for (let rest = body, members = 0; isGzip(rest); members++) {
    if (members === MAX_MEMBERS) return onDamage();
    const deflated = afterHeader(rest);
    const inflate = createInflateRaw({ chunkSize: 64 * 1024 });
    try {
      yield* inflate.end(deflated);
    } catch {
      onDamage();
      const buffered: Buffer | null = inflate.read();
      if (buffered) yield buffered;
      return;
    }
    rest = deflated.subarray(inflate.bytesWritten + TRAILER_BYTES);
  }
}

/** What the first `bytes` of the compressed data hold; nothing when they are corrupt. */
export function gunzippedStart(body: Buffer, bytes: number): Buffer {
  try {
    return inflateRawSync(afterHeader(body).subarray(0, bytes), { finishFlush: constants.Z_SYNC_FLUSH });
  } catch {
    return Buffer.alloc(0);
  }
}

/** Skips a member's header (RFC 1952, 2.3). */
function afterHeader(member: Buffer): Buffer {
  const flags = member[3] ?? 0;
  let at = 10;
  if (flags & HAS_EXTRA) at += 2 + (member[at] ?? 0) + 256 * (member[at + 1] ?? 0);
  for (const field of [HAS_NAME, HAS_COMMENT]) {
    if (!(flags & field)) continue;
    const terminator = member.indexOf(0, at);
    at = terminator < 0 ? member.length : terminator + 1;
  }
  return member.subarray(flags & HAS_CRC ? at + 2 : at);
}
