// Decodes a body of any size, a chunk at a time.
import { setImmediate as nextRound } from 'node:timers/promises';
import { type Bytes, chunksOf, collect, inMemory, MAX_BUFFERED_BYTES } from '../../base/bytes/index.ts';
import { messageOf } from '../../base/index.ts';
import { type Decoded, decodeIfSmall, type Verdict } from './buffer.ts';
import { candidatesFor, type Format, formatBySignature, likeliestFormat, looksLikeText } from './formats.ts';
import { inflate, type OpenChunks } from './inflate.ts';
import { cannotDecode, compressionsOf, faultOfLeftover, hasUnknownCoding, type ResponseHeaders } from './labels.ts';
import { isZstd, ZstdDecoder } from './zstd.ts';

/** A format is chosen by this much of the input. */
const START_BYTES = 4096;

/** Whether a stream of that format can start so, and go on. */
function canStart(format: Format, start: Buffer): boolean {
  try {
    const options = { finishFlush: format.partialFlush, maxOutputLength: MAX_BUFFERED_BYTES, info: true };
    const { engine } = format.decode(start, options) as unknown as { engine: { bytesWritten: number } };
    return engine.bytesWritten === start.length;
  } catch (error) {
    return error instanceof RangeError;
  }
}

function formatOf(coding: string, start: Buffer): Format | undefined {
  if (looksLikeText(start)) return undefined;
  return candidatesFor(coding, start).find((format) => canStart(format, start)) ?? likeliestFormat(coding, start);
}

/** A body with its codings undone. `fault` is known once it is open, and the rest of the verdict once it is read. */
export class DecodedStream implements Verdict {
  truncated = false;
  endsEarly = false;
  fault: string | undefined;
  /** False if the content is the body itself. */
  isEncoded = false;
  private openChunks: OpenChunks;
  private readonly limit: number;
  private damage = 'the bytes are damaged';

  private constructor(body: Bytes, limit: number) {
    this.openChunks = () => chunksOf(body);
    this.limit = limit;
  }

  static async open(body: Bytes, headers: ResponseHeaders, limit: number): Promise<DecodedStream> {
    const stream = new DecodedStream(body, limit);
    if (!headers.has('content-encoding')) return stream;
    let start = await inMemory(body, START_BYTES);
    let hasLeftover = hasUnknownCoding(headers);
    for (const coding of compressionsOf(headers)) {
      const undone = stream.undo(coding, start);
      const undoneStart = undone && (await collect(undone(), START_BYTES));
      if (undone && undoneStart?.length) {
        stream.openChunks = undone;
        stream.isEncoded = true;
        start = undoneStart;
      } else if (undone && (isZstd(start) || formatBySignature(start))) {
        stream.fault = cannotDecode(coding, stream.damage);
        return stream;
      } else {
        hasLeftover = true;
      }
    }
    if (hasLeftover) stream.fault = faultOfLeftover(start, headers);
    return stream;
  }

  async *chunks(): AsyncGenerator<Buffer> {
    if (this.fault) return;
    let room = this.limit;
    for await (const chunk of this.openChunks()) {
      this.truncated = chunk.length > room;
      yield chunk.subarray(0, room);
      if (this.truncated) return;
      room -= chunk.length;
    }
  }

  private undo(coding: string, start: Buffer): OpenChunks | undefined {
    const input = this.openChunks;
    if (isZstd(start)) return () => this.unzstd(input);
    const format = formatOf(coding, start);
    return format && (() => this.inflate(format, input));
  }

  private async *inflate(format: Format, input: OpenChunks): AsyncGenerator<Buffer> {
    if ((yield* inflate(format, input)) === 'early') this.endsEarly = true;
  }

  private async *unzstd(input: OpenChunks): AsyncGenerator<Buffer> {
    const decoder = new ZstdDecoder();
    for await (const chunk of input()) {
      try {
        for (const block of decoder.push(chunk)) {
          if (block.length > 0) yield block;
          await nextRound();
        }
      } catch (error) {
        this.damage = messageOf(error);
        this.endsEarly ||= decoder.isInFrame;
        return;
      }
    }
    this.endsEarly ||= decoder.isInFrame;
  }
}

/** The first `limit` bytes of a body's content, wherever the body is. */
export async function readDecoded(body: Bytes, headers: ResponseHeaders, limit: number): Promise<Decoded> {
  const small = Buffer.isBuffer(body) && decodeIfSmall(body, headers, limit);
  if (small) return small;
  const stream = await DecodedStream.open(body, headers, limit);
  if (stream.fault || stream.isEncoded) {
    const bytes = await collect(stream.chunks(), Infinity);
    return { bytes, truncated: stream.truncated, endsEarly: stream.endsEarly, fault: stream.fault };
  }
  return { bytes: await inMemory(body, limit), truncated: body.length > limit };
}
