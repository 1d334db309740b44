import type { Transform } from 'node:stream';
import zlib from 'node:zlib';

export interface Format {
  /** Throws unless the stream is whole, sound and within the limit. */
  readonly decode: (input: Buffer, options: zlib.ZlibOptions) => unknown;
  readonly open: () => Transform;
}

export const gzip: Format = { decode: zlib.gunzipSync, open: zlib.createGunzip };
export const deflate: Format = { decode: zlib.inflateSync, open: zlib.createInflate };
export const rawDeflate: Format = { decode: zlib.inflateRawSync, open: zlib.createInflateRaw };
export const brotli: Format = { decode: zlib.brotliDecompressSync, open: zlib.createBrotliDecompress };

const newer: typeof zlib & { zstdDecompressSync?: Format['decode']; createZstdDecompress?: Format['open'] } = zlib;

/** Absent before Node 22.15. */
export const zstd: Format | undefined = newer.zstdDecompressSync &&
  newer.createZstdDecompress && { decode: newer.zstdDecompressSync, open: newer.createZstdDecompress };

/** The format that the first bytes announce. Raw deflate and brotli have no signature. */
export function formatBySignature(input: Buffer): Format | undefined {
  if (input.length < 4) return undefined;
  const mark = input.readUInt16BE(0);
  if (mark === 0x1f8b) return gzip;
  if ((mark & 0x8f20) === 0x0800 && mark % 31 === 0) return deflate;
  return input.readUInt32BE(0) === 0x28b52ffd ? zstd : undefined;
}
