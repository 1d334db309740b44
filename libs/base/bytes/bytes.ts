/** Bytes that are not in memory. They can be read any number of times. */
export interface ByteSource {
  readonly length: number;
  chunks(): AsyncIterable<Buffer>;
}

export type Bytes = Buffer | ByteSource;

export async function* chunksOf(bytes: Bytes): AsyncGenerator<Buffer> {
  if (Buffer.isBuffer(bytes)) yield bytes;
  else yield* bytes.chunks();
}

/** The bytes from `start` up to `end`. Nothing past them is read. */
export async function* sliceChunks(chunks: AsyncIterable<Buffer>, start: number, end: number): AsyncGenerator<Buffer> {
  let at = 0;
  for await (const chunk of chunks) {
    if (at + chunk.length > start) yield chunk.subarray(Math.max(0, start - at), end - at);
    at += chunk.length;
    if (at >= end) return;
  }
}

/** The first `limit` bytes, or all if there are fewer. */
export async function collect(chunks: AsyncIterable<Buffer>, limit: number): Promise<Buffer> {
  const parts: Buffer[] = [];
  for await (const part of sliceChunks(chunks, 0, limit)) parts.push(part);
  return Buffer.concat(parts);
}

/** As `collect`, but with the length known, so that the bytes are never held twice. */
export async function inMemory(bytes: Bytes, limit = bytes.length): Promise<Buffer> {
  if (Buffer.isBuffer(bytes)) return limit < bytes.length ? bytes.subarray(0, limit) : bytes;
  const buffer = Buffer.allocUnsafe(Math.min(limit, bytes.length));
  let filled = 0;
  for await (const chunk of sliceChunks(bytes.chunks(), 0, buffer.length)) filled += chunk.copy(buffer, filled);
  return buffer.subarray(0, filled);
}

export function joinBytes(parts: readonly Bytes[]): ByteSource {
  return {
    length: parts.reduce((sum, part) => sum + part.length, 0),
    async *chunks() {
      for (const part of parts) yield* chunksOf(part);
    },
  };
}
