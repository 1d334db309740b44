/** Bytes of any length, in bounded memory. */

export { Allowance } from './allowance.ts';
export { ByteBuffer } from './byte-buffer.ts';
export { type ByteSource, type Bytes, chunksOf, collect, inMemory, joinBytes, sliceChunks } from './bytes.ts';
export { MAX_BUFFERED_BYTES, Spool, Spooler } from './spool.ts';
export { checkSpoolRoom, SpoolError, SpoolFile, type SpoolPlace } from './spool-file.ts';
