import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip, deflateRawSync } from 'node:zlib';
import { type ByteSource, inMemory } from '../../base/bytes/index.ts';

const CHUNK_BYTES = 128 * 1024;
const SAMPLE_BYTES = 128 * 1024;
/** Bytes that shrink less than this are compressed already, and storing them is ten times as fast. */
const WORTHWHILE_RATIO = 0.95;

function through(chunks: AsyncIterable<Buffer>, engine: NodeJS.ReadWriteStream): AsyncIterable<Buffer> {
  // Its errors also come out of the engine.
  pipeline(chunks, engine).catch(() => {});
  return engine as AsyncIterable<Buffer>;
}

/** One gzip member, made on zlib's threads. */
export async function* gzipChunks(source: ByteSource): AsyncGenerator<Buffer> {
  const sample = await inMemory(source, SAMPLE_BYTES);
  const level = deflateRawSync(sample, { level: 1 }).length < sample.length * WORTHWHILE_RATIO ? 1 : 0;
  yield* through(source.chunks(), createGzip({ level, chunkSize: CHUNK_BYTES }));
}

export const gunzipChunks = (chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> =>
  through(chunks, createGunzip({ chunkSize: CHUNK_BYTES }));
