// Copies a fetch out of the crawl's WARC files, with the bytes of its records unchanged.
import { gunzipSync, gzipSync } from 'node:zlib';
import { type Bytes, chunksOf, inMemory, MAX_BUFFERED_BYTES } from '../../base/bytes/index.ts';
import type { WarcPointer } from '../../model/index.ts';
import type { CrawlFolder } from '../folder/index.ts';
import {
  gunzipChunks,
  gzipChunks,
  type HttpMessage,
  isGzipMember,
  openRecord,
  parseHttpResponse,
  parseRecord,
  type WarcRecord,
} from '../warc/index.ts';
import { storedBytes, unreadableAt } from './body.ts';
import { followingMoves } from './moves.ts';

export interface CopiedExchange {
  /** The two records, each a gzip member if `compress`. */
  readonly request: Buffer;
  readonly response: AsyncIterable<Buffer>;
  readonly compress: boolean;
  /** What the response record says. */
  readonly fields: WarcRecord['fields'];
  readonly message: HttpMessage;
}

const GZIP_START = Buffer.from([0x1f, 0x8b, 0x08]);
const RECORD_START = Buffer.from('WARC/1.1\r\n');
/** How far back to look for a request: most are short, but cookies can make one long. */
const LOOK_BACK_BYTES = [2048, 1 << 16, 1 << 21];

function isRequestOf(candidate: Buffer, id: string | undefined): boolean {
  try {
    return parseRecord(candidate).fields.get('warc-concurrent-to')?.[0] === id;
  } catch {
    return false;
  }
}

/** The log points only at the response. Its request is the record that ends where the response starts. */
function findRequest(before: Buffer, id: string | undefined, isPacked: boolean): Buffer | undefined {
  const start = isPacked ? GZIP_START : RECORD_START;
  for (let at = before.lastIndexOf(start); at >= 0; at = at === 0 ? -1 : before.lastIndexOf(start, at - 1)) {
    if (isRequestOf(before.subarray(at), id)) return before.subarray(at);
  }
  return undefined;
}

/** Small records come in one read with what lies before them. */
async function readWithBefore(
  folder: CrawlFolder,
  pointer: WarcPointer,
  reach: number,
): Promise<{ before: Buffer; stored: Bytes }> {
  const { file, offset, length } = pointer;
  const isSmall = length <= MAX_BUFFERED_BYTES;
  const bytes = await folder.slice(file, offset - reach, isSmall ? reach + length : reach);
  return {
    before: bytes.subarray(0, reach),
    stored: isSmall ? bytes.subarray(reach) : await storedBytes(folder, pointer),
  };
}

/** The same bytes, each checked to be there. */
async function* whole(stored: Bytes): AsyncGenerator<Buffer> {
  let missing = stored.length;
  for await (const chunk of chunksOf(stored)) {
    missing -= chunk.length;
    yield chunk;
  }
  if (missing > 0) throw new Error('it is not a whole WARC record');
}

async function* recode(stored: Bytes, isPacked: boolean, compress: boolean): AsyncGenerator<Buffer> {
  if (isPacked === compress) yield* whole(stored);
  else if (isPacked) yield* gunzipChunks(whole(stored));
  else if (Buffer.isBuffer(stored)) yield gzipSync(stored);
  else yield* gzipChunks({ length: stored.length, chunks: () => whole(stored) });
}

/** A record that stands alone, such as a screenshot. */
export async function* readRecord(
  folder: CrawlFolder,
  pointer: WarcPointer,
  compress: boolean,
): AsyncGenerator<Buffer> {
  const stored = await storedBytes(folder, pointer);
  yield* recode(stored, isGzipMember(await inMemory(stored, 1)), compress);
}

export async function readExchange(
  folder: CrawlFolder,
  pointer: WarcPointer,
  compress: boolean,
): Promise<CopiedExchange> {
  async function* explained(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    try {
      yield* chunks;
    } catch (error) {
      throw unreadableAt(folder, pointer, error);
    }
  }
  try {
    for (const reach of LOOK_BACK_BYTES) {
      const { before, stored } = await followingMoves(folder, pointer, (at) =>
        readWithBefore(folder, at, Math.min(reach, at.offset)),
      );
      const isPacked = isGzipMember(await inMemory(stored, 1));
      const { fields, block } = await openRecord(stored, MAX_BUFFERED_BYTES);
      const found = findRequest(before, fields.get('warc-record-id')?.[0], isPacked);
      if (!found) continue;
      // A large record is read through once, since a part of one would spoil the whole export.
      if (!Buffer.isBuffer(block)) for await (const _ of recode(stored, isPacked, false));
      const convert = compress ? gzipSync : gunzipSync;
      return {
        request: isPacked === compress ? found : convert(found),
        response: explained(recode(stored, isPacked, compress)),
        compress,
        fields,
        message: await parseHttpResponse(block),
      };
    }
    throw new Error('its request is missing');
  } catch (error) {
    throw unreadableAt(folder, pointer, error);
  }
}
