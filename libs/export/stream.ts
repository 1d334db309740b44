import type { Writable } from 'node:stream';
import { codeOf } from '../base/index.ts';
import type { Chunks } from './job.ts';

const BATCH_BYTES = 64 * 1024;
const READER_LEFT = ['EPIPE', 'ECONNRESET', 'EOF', 'ERR_STREAM_DESTROYED'];

/** Joins small chunks, since a write for each line costs more than making the line. */
export async function* batched(chunks: Chunks): AsyncGenerator<Buffer> {
  let parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    const bytes = typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
    parts.push(bytes);
    size += bytes.length;
    if (size < BATCH_BYTES) continue;
    yield Buffer.concat(parts);
    parts = [];
    size = 0;
  }
  if (size > 0) yield Buffer.concat(parts);
}

/** Writes no faster than the stream takes, and stops without an error when its reader leaves: then it gives false. */
export async function writeToStream(chunks: Chunks, stream: Writable): Promise<boolean> {
  let closed = stream.destroyed;
  let failure: unknown;
  let wake = (): void => {};
  const onEnd = (error?: unknown): void => {
    closed = true;
    if (error instanceof Error) failure ??= error;
    wake();
  };
  stream.on('error', onEnd).on('close', onEnd);
  try {
    for await (const bytes of batched(chunks)) {
      if (closed) break;
      await new Promise<void>((resolve) => {
        wake = resolve;
        stream.write(bytes, (error) => (error ? onEnd(error) : resolve()));
      });
    }
  } finally {
    stream.off('close', onEnd);
    // A stream emits its error after it has called back with it, and must still find a listener.
    if (!closed) stream.off('error', onEnd);
  }
  if (failure && !READER_LEFT.includes(codeOf(failure) ?? '')) throw failure;
  return !closed;
}
