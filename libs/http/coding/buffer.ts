// Decodes a body that is in memory, in one step.
import { codeOf, messageOf } from '../../base/index.ts';
import { candidatesFor, type Format, formatBySignature, gzip, likeliestFormat, rawDeflate } from './formats.ts';
import { cannotDecode, compressionsOf, faultOfLeftover, hasUnknownCoding, type ResponseHeaders } from './labels.ts';
import { salvage } from './salvage.ts';
import { isZstd, ZstdDecoder } from './zstd.ts';

/** How decoding went. */
export interface Verdict {
  /** True when the limit cut it, and only then. */
  readonly truncated: boolean;
  /** The compressed stream stops before its end, as when a connection is cut. */
  readonly endsEarly?: boolean | undefined;
  /** Why nothing could be decoded. There are no bytes then. */
  readonly fault?: string | undefined;
}

export interface Decoded extends Verdict {
  readonly bytes: Buffer;
}

type Undone = Omit<Decoded, 'truncated'>;

const NOTHING = Buffer.alloc(0);
const MAX_DECODED_BYTES = 2 * 1024 * 1024;
const GZIP_HEAD_BYTES = 10;
/** Of the content's size to the body's. */
const USUAL_RATIO = 8;
const MAX_TRUSTED_RATIO = 32;
const MIN_CHUNK_BYTES = 16 * 1024;

/**
 * Undoes the codings of nearly every page. Undefined where the content passes `limit` or is too large for one step, so
 * that it must be streamed. It never throws.
 */
export function decodeIfSmall(body: Buffer, headers: ResponseHeaders, limit: number): Decoded | undefined {
  if (!headers.has('content-encoding')) return body.length > limit ? undefined : { bytes: body, truncated: false };
  // One byte more than the limit shows whether there was more.
  const maxLength = Math.min(limit, MAX_DECODED_BYTES) + 1;
  let bytes = body;
  let endsEarly: boolean | undefined;
  let hasLeftover = hasUnknownCoding(headers);
  for (const coding of compressionsOf(headers)) {
    const undone = undo(coding, bytes, maxLength);
    if (!undone || undone.bytes.length >= maxLength) return undefined;
    if (undone.fault) return { ...undone, truncated: false };
    endsEarly ||= undone.endsEarly;
    hasLeftover ||= undone.bytes === bytes;
    bytes = undone.bytes;
  }
  const fault = hasLeftover ? faultOfLeftover(bytes, headers) : undefined;
  if (fault) return { bytes: NOTHING, truncated: false, fault };
  return bytes.length > limit ? undefined : { bytes, truncated: false, endsEarly };
}

/** Undefined if the output would pass `maxLength`. */
function undo(coding: string, input: Buffer, maxLength: number): Undone | undefined {
  if (isZstd(input)) return undoZstd(input, maxLength);
  const errors = new Map<Format, string | undefined>();
  for (const format of candidatesFor(coding, input)) {
    const output = decodeWhole(format, input, maxLength);
    if (Buffer.isBuffer(output)) return { bytes: output };
    if (output === 'ERR_BUFFER_TOO_LARGE') return undefined;
    errors.set(format, output);
  }
  const format = likeliestFormat(coding, input);
  if (!format) return { bytes: input };
  const bytes = salvage(format, input, maxLength);
  const endsEarly = errors.get(format) === 'Z_BUF_ERROR' && !lacksOnlyTrailer(format, input, maxLength);
  if (bytes.length > 0) return { bytes, endsEarly };
  if (!formatBySignature(input)) return { bytes: input };
  const isEmpty = errors.get(format) === 'Z_BUF_ERROR' && !endsEarly;
  return { bytes, endsEarly, fault: isEmpty ? undefined : cannotDecode(coding, 'the bytes are damaged') };
}

/** Some servers never send gzip's checksum. */
function lacksOnlyTrailer(format: Format, input: Buffer, maxLength: number): boolean {
  if (format !== gzip || input.length <= GZIP_HEAD_BYTES) return false;
  return typeof decodeWhole(rawDeflate, input.subarray(GZIP_HEAD_BYTES), maxLength) !== 'string';
}

/** Output that fits one chunk is made in one call, and never copied. gzip's trailer gives its size. */
function chunkSizeFor(format: Format, input: Buffer, maxLength: number): number {
  const isTold = format === gzip && input.length > GZIP_HEAD_BYTES;
  const size = isTold ? input.readUInt32LE(input.length - 4) : USUAL_RATIO * input.length;
  return Math.max(Math.min(size + 1, MAX_TRUSTED_RATIO * input.length, maxLength), MIN_CHUNK_BYTES);
}

/** The output, if all of the input is one sound stream of this format. Otherwise zlib's code for the error, if any. */
function decodeWhole(format: Format, input: Buffer, maxLength: number): Buffer | string | undefined {
  try {
    const options = { info: true, maxOutputLength: maxLength, chunkSize: chunkSizeFor(format, input, maxLength) };
    const { buffer, engine } = format.decode(input, options) as unknown as {
      buffer: Buffer;
      engine: { bytesWritten: number };
    };
    return engine.bytesWritten === input.length ? buffer : undefined;
  } catch (error) {
    return codeOf(error);
  }
}

function undoZstd(input: Buffer, maxLength: number): Undone | undefined {
  const decoder = new ZstdDecoder();
  const blocks: Buffer[] = [];
  let length = 0;
  try {
    for (const block of decoder.push(input)) {
      blocks.push(block);
      length += block.length;
      if (length >= maxLength) return undefined;
    }
  } catch (error) {
    if (length === 0) return { bytes: NOTHING, fault: cannotDecode('zstd', messageOf(error)) };
  }
  const endsEarly = decoder.isInFrame;
  const fault = endsEarly && length === 0 ? cannotDecode('zstd', 'it ends within its first block') : undefined;
  return { bytes: Buffer.concat(blocks), endsEarly, fault };
}
