import zlib from 'node:zlib';

export interface Format {
  /** Throws at damage, past `maxOutputLength` and, unless `finishFlush` is given, at an early end. */
  readonly decode: (input: Buffer, options: zlib.ZlibOptions) => Buffer;
  /** The `finishFlush` with which a stream that ends early gives what it has. */
  readonly partialFlush: number;
  /** No single byte of input adds more output than this. */
  readonly maxOutputPerByte: number;
}

const DEFLATE_LIMITS = { partialFlush: zlib.constants.Z_SYNC_FLUSH, maxOutputPerByte: 4096 };
const ZSTD_FLUSH = 1;

export const gzip: Format = { decode: zlib.gunzipSync, ...DEFLATE_LIMITS };
export const deflate: Format = { decode: zlib.inflateSync, ...DEFLATE_LIMITS };
export const rawDeflate: Format = { decode: zlib.inflateRawSync, ...DEFLATE_LIMITS };
export const brotli: Format = {
  decode: zlib.brotliDecompressSync,
  partialFlush: zlib.constants.BROTLI_OPERATION_FLUSH,
  maxOutputPerByte: 2 ** 24,
};

const { zstdDecompressSync }: typeof zlib & { zstdDecompressSync?: Format['decode'] } = zlib;

/** Absent before Node 22.15. */
export const zstd: Format | undefined = zstdDecompressSync && {
  decode: zstdDecompressSync,
  partialFlush: ZSTD_FLUSH,
  maxOutputPerByte: 2 ** 17,
};

/** The format that the first bytes announce. Raw deflate and brotli have no signature. */
export function formatBySignature(input: Buffer): Format | undefined {
  if (input.length < 4) return undefined;
  const mark = input.readUInt16BE(0);
  if (mark === 0x1f8b) return gzip;
  if ((mark & 0x8f20) === 0x0800 && mark % 31 === 0) return deflate;
  return input.readUInt32BE(0) === 0x28b52ffd ? zstd : undefined;
}
