// Streams through node:zlib, and keeps all that comes before any damage.
import { pipeline } from 'node:stream/promises';
import { sliceChunks } from '../../base/bytes/index.ts';
import { codeOf } from '../../base/index.ts';
import type { Format } from './formats.ts';

/** Opens the same bytes anew at each call. */
export type OpenChunks = () => AsyncIterable<Buffer>;

export type StreamEnd = 'whole' | 'early' | 'damaged';

/** zlib drops the output of the call that meets damage. So each further pass comes up to it in smaller steps. */
const STEP_BYTES = [Infinity, 256, 1];
const CHUNK_BYTES = 64 * 1024;

async function* inSteps(chunks: AsyncIterable<Buffer>, from: number, step: number): AsyncGenerator<Buffer> {
  let offset = 0;
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; ) {
      const piece = chunk.subarray(at, Math.max(from - offset, at + step));
      at += piece.length;
      yield piece;
    }
    offset += chunk.length;
  }
}

/** Yields the output and returns how the stream ended. It throws only what reading the input throws. */
export async function* inflate(format: Format, open: OpenChunks): AsyncGenerator<Buffer, StreamEnd> {
  let given = 0;
  let soundInput = 0;
  for (const step of STEP_BYTES) {
    const engine = format.createStream({ chunkSize: CHUNK_BYTES });
    let inputError: unknown;
    let made = 0;
    async function* input(): AsyncGenerator<Buffer> {
      try {
        yield* inSteps(open(), soundInput, step);
      } catch (error) {
        if (!engine.destroyed) inputError = error;
        throw error;
      }
    }
    function* unseen(chunk: Buffer | null): Generator<Buffer> {
      made += chunk?.length ?? 0;
      if (!chunk || made <= given) return;
      const fresh = chunk.subarray(chunk.length - (made - given));
      given = made;
      yield fresh;
    }
    // Its errors also come out of the engine.
    pipeline(input, engine).catch(() => {});
    try {
      for await (const chunk of engine) yield* unseen(chunk);
      return 'whole';
    } catch (error) {
      if (inputError) throw inputError;
      yield* unseen(engine.read());
      if (codeOf(error) === 'Z_BUF_ERROR' && step === Infinity) return yield* partial(format, open, given);
      soundInput = engine.bytesWritten;
    }
  }
  return 'damaged';
}

/** The rest of a stream that stops before its end. */
async function* partial(format: Format, open: OpenChunks, given: number): AsyncGenerator<Buffer, StreamEnd> {
  const engine = format.createStream({ chunkSize: CHUNK_BYTES, finishFlush: format.partialFlush });
  pipeline(open(), engine).catch(() => {});
  yield* sliceChunks(engine, given, Infinity);
  return 'early';
}
