/** Content codings as servers apply them: the label says that a body is compressed, and its bytes say how. */

import { constants } from 'node:buffer';
import { brotli, type Format, formatBySignature, rawDeflate, zstd } from './formats.ts';
import { salvage } from './salvage.ts';

export interface Decoded {
  readonly bytes: Buffer;
  /** True when the limit cut it, and only then. */
  readonly truncated: boolean;
}

export const ACCEPT_ENCODING: string = zstd ? 'gzip, deflate, br, zstd' : 'gzip, deflate, br';

const compressions = new Set(['gzip', 'x-gzip', 'deflate', 'x-deflate', 'br', 'zstd']);
const maxStacked = 5;

/** Undoes the codings of a body, keeping at most `limit` bytes. Never throws: what cannot be decoded stays as it is. */
export function decodeBody(body: Buffer, contentEncoding: readonly string[] | undefined, limit: number): Decoded {
  const most = Math.min(limit, constants.MAX_LENGTH - 1) + 1;
  let bytes = body;
  let truncated = false;
  for (const coding of outermostFirst(contentEncoding ?? [])) {
    bytes = undo(coding, bytes, most);
    truncated ||= bytes.length >= most;
  }
  return bytes.length > limit ? { bytes: bytes.subarray(0, limit), truncated: true } : { bytes, truncated };
}

function outermostFirst(values: readonly string[]): string[] {
  const words = values.flatMap((value) => value.toLowerCase().split(/[\s,;"]+/));
  return words
    .filter((word) => compressions.has(word))
    .reverse()
    .slice(0, maxStacked);
}

function undo(coding: string, input: Buffer, most: number): Buffer {
  const signed = formatBySignature(input);
  if (signed) {
    const output = decodeWhole(signed, input, most);
    if (output) return output;
  }
  const unsigned = coding === 'br' ? [brotli, rawDeflate] : [rawDeflate, brotli];
  for (const format of unsigned) {
    const output = decodeWhole(format, input, most);
    if (output) return output;
  }
  const labelled = coding === 'br' ? brotli : coding.endsWith('deflate') ? rawDeflate : undefined;
  const likeliest = signed ?? labelled;
  // Plain text often passes for the start of a stream that has no signature.
  if (!likeliest || looksLikeText(input)) return input;
  const output = salvage(likeliest, input, most);
  return output.length > 0 || signed ? output : input;
}

/** The output, if all of the input is one sound stream of this format. */
function decodeWhole(format: Format, input: Buffer, most: number): Buffer | undefined {
  try {
    const { buffer, engine } = format.decode(input, { info: true, maxOutputLength: most }) as {
      buffer: Buffer;
      engine: { bytesWritten: number };
    };
    return engine.bytesWritten === input.length ? buffer : undefined;
  } catch {
    return undefined;
  }
}

function looksLikeText(input: Buffer): boolean {
  return input.subarray(0, 512).every((byte) => byte >= 0x20 || (byte >= 0x09 && byte <= 0x0d) || byte === 0x1b);
}
