import type { Transform } from 'node:stream';
import zlib from 'node:zlib';

/** A format that node:zlib reads. */
export interface Format {
  /** Throws at damage, past `maxOutputLength` and, unless `finishFlush` is given, at an early end. */
  readonly decode: (input: Buffer, options: zlib.ZlibOptions) => Buffer;
  readonly createStream: (options: zlib.ZlibOptions) => Transform & zlib.Zlib;
  /** The `finishFlush` with which a stream that ends early gives what it has. */
  readonly partialFlush: number;
  /** No single byte of input adds more output than this. */
  readonly maxOutputPerByte: number;
}

const DEFLATE_LIMITS = { partialFlush: zlib.constants.Z_SYNC_FLUSH, maxOutputPerByte: 4096 };

export const gzip: Format = { decode: zlib.gunzipSync, createStream: zlib.createGunzip, ...DEFLATE_LIMITS };
export const deflate: Format = { decode: zlib.inflateSync, createStream: zlib.createInflate, ...DEFLATE_LIMITS };
export const rawDeflate: Format = {
  decode: zlib.inflateRawSync,
  createStream: zlib.createInflateRaw,
  ...DEFLATE_LIMITS,
};
export const brotli: Format = {
  decode: zlib.brotliDecompressSync,
  createStream: zlib.createBrotliDecompress,
  partialFlush: zlib.constants.BROTLI_OPERATION_FLUSH,
  maxOutputPerByte: 2 ** 24,
};

/** The format that the first bytes announce. Raw deflate and brotli have no signature. */
export function formatBySignature(input: Buffer): Format | undefined {
  if (input.length < 2) return undefined;
  const mark = input.readUInt16BE(0);
  if (mark === 0x1f8b) return gzip;
  return input.length >= 4 && (mark & 0x8f20) === 0x0800 && mark % 31 === 0 ? deflate : undefined;
}

/** The formats that these bytes may be in, the likeliest first. */
export function candidatesFor(coding: string, input: Buffer): Format[] {
  const bySignature = formatBySignature(input);
  const withoutSignature = coding === 'br' ? [brotli, rawDeflate] : [rawDeflate, brotli];
  return bySignature ? [bySignature, ...withoutSignature] : withoutSignature;
}

/** The format to assume of bytes that are no sound stream of any. */
export function likeliestFormat(coding: string, input: Buffer): Format | undefined {
  // Plain text often passes for the start of a stream that has no signature.
  if (looksLikeText(input)) return undefined;
  const bySignature = formatBySignature(input);
  if (bySignature) return bySignature;
  if (coding === 'br') return brotli;
  return coding.endsWith('deflate') ? rawDeflate : undefined;
}

const SNIFFED_BYTES = 512;
/** A tenth of compressed bytes are control characters. Text has a stray one at most. */
const MAX_CONTROLS_IN_TEXT = 0.03;

const isControl = (byte: number): boolean => byte < 0x20 && (byte < 0x09 || byte > 0x0d) && byte !== 0x1b;

export const looksLikeText = (input: Buffer): boolean => !input.subarray(0, SNIFFED_BYTES).some(isControl);

/** Whether the bytes are plainly no text, in any encoding. */
export function looksLikeNoise(input: Buffer): boolean {
  const start = input.subarray(0, SNIFFED_BYTES);
  const isUtf16 = /^(\xff\xfe|\xfe\xff|<\0|\0<)/.test(start.toString('latin1', 0, 2));
  return !isUtf16 && start.filter(isControl).length > start.length * MAX_CONTROLS_IN_TEXT;
}
