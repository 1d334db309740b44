import { LRUCache } from 'lru-cache';
import type { Bucket } from './bucket.ts';

export const BLOCK_BYTES = 1 << 20;
/** For all the buckets of a thread together. */
const MAX_BLOCKS = 48;

const blocks = new LRUCache<string, Promise<Buffer>>({ max: MAX_BLOCKS });

/** One block of an object that never changes. Readers of the same block share one request. */
export function readBlock(bucket: Bucket, file: string, index: number): Promise<Buffer> {
  const key = `${bucket.url}/${file} ${index}`;
  const held = blocks.get(key);
  if (held) return held;
  const block = bucket.range(file, index * BLOCK_BYTES, BLOCK_BYTES).then((bytes) => {
    if (bytes) return bytes;
    throw Object.assign(new Error(`${bucket.url}/${file} is missing`), { code: 'ENOENT' });
  });
  blocks.set(key, block);
  block.catch(() => blocks.peek(key) === block && blocks.delete(key));
  return block;
}
