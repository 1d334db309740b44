import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { type ByteSource, inMemory } from '../../base/bytes/index.ts';
import { levelFor } from './level.ts';

const CHUNK_BYTES = 128 * 1024;
const SAMPLE_BYTES = 128 * 1024;

function through(chunks: AsyncIterable<Buffer>, engine: NodeJS.ReadWriteStream): AsyncIterable<Buffer> {
  // Its errors also come out of the engine.
  pipeline(chunks, engine).catch(() => {});
  return engine as AsyncIterable<Buffer>;
}

/** One gzip member, made on zlib's threads. */
export async function* gzipChunks(source: ByteSource): AsyncGenerator<Buffer> {
  const level = levelFor(await inMemory(source, SAMPLE_BYTES));
  yield* through(source.chunks(), createGzip({ level, chunkSize: CHUNK_BYTES }));
}

export const gunzipChunks = (chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> =>
  through(chunks, createGunzip({ chunkSize: CHUNK_BYTES }));
