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

const COMPRESSIONS = new Set(['gzip', 'x-gzip', 'deflate', 'x-deflate', 'br', 'zstd']);
const MAX_STACKED = 5;

/** Undoes the codings of a body, keeping at most `limit` bytes. Never throws: what cannot be decoded stays as it is. */
export function decodeBody(body: Buffer, contentEncoding: readonly string[] | undefined, limit: number): Decoded {
  // One byte more than the limit shows whether there was more.
  const maxLength = Math.min(limit, constants.MAX_LENGTH - 1) + 1;
  let bytes = body;
  let truncated = false;
  for (const coding of outermostFirst(contentEncoding ?? [])) {
    bytes = undo(coding, bytes, maxLength);
    truncated ||= bytes.length >= maxLength;
  }
  return bytes.length > limit ? { bytes: bytes.subarray(0, limit), truncated: true } : { bytes, truncated };
}

function outermostFirst(values: readonly string[]): string[] {
  const words = values.flatMap((value) => value.toLowerCase().split(/[\s,;"]+/));
  return words
    .filter((word) => COMPRESSIONS.has(word))
    .reverse()
    .slice(0, MAX_STACKED);
}

function undo(coding: string, input: Buffer, maxLength: number): Buffer {
  const bySignature = formatBySignature(input);
  if (bySignature) {
    const output = decodeWhole(bySignature, input, maxLength);
    if (output) return output;
  }
  const withoutSignature = coding === 'br' ? [brotli, rawDeflate] : [rawDeflate, brotli];
  for (const format of withoutSignature) {
    const output = decodeWhole(format, input, maxLength);
    if (output) return output;
  }
  const likeliest = bySignature ?? formatByLabel(coding);
  // Plain text often passes for the start of a stream that has no signature.
  if (!likeliest || looksLikeText(input)) return input;
  const output = salvage(likeliest, input, maxLength);
  return output.length > 0 || bySignature ? output : input;
}

/** Of the formats that have no signature, the one that a label names. */
function formatByLabel(coding: string): Format | undefined {
  if (coding === 'br') return brotli;
  return coding.endsWith('deflate') ? rawDeflate : undefined;
}

/** The output, if all of the input is one sound stream of this format. */
function decodeWhole(format: Format, input: Buffer, maxLength: number): Buffer | undefined {
  try {
    const { buffer, engine } = format.decode(input, { info: true, maxOutputLength: maxLength }) as unknown as {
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
