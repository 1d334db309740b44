import { gunzipSync } from 'node:zlib';
import { type ByteSource, type Bytes, chunksOf, collect, inMemory, sliceChunks } from '../../base/bytes/index.ts';
import { codeOf } from '../../base/index.ts';
import { gunzipChunks } from './gzip-stream.ts';

type Headers = ReadonlyMap<string, readonly string[]>;

export interface WarcRecord<Block extends Bytes = Buffer> {
  /** By lower-case name. */
  readonly fields: Headers;
  readonly block: Block;
}

export interface HttpMessage {
  readonly status: number;
  /** By lower-case name, as latin1. */
  readonly headers: Headers;
  /** As it came, content codings kept. */
  readonly body: Bytes;
}

/** Heads are looked for in this much, and the rare long one in more. */
const HEAD_REACHES = [8 * 1024, 1024 * 1024];

export const isGzipMember = (stored: Buffer): boolean => stored[0] === 0x1f;

function splitHead(bytes: Buffer): { first: string; headers: Headers; rest: Buffer } {
  const end = bytes.indexOf('\r\n\r\n');
  if (end === -1) throw new Error('its headers have no end');
  const [first = '', ...lines] = bytes.toString('latin1', 0, end).split('\r\n');
  const headers = new Map<string, string[]>();
  for (const line of lines) {
    const colon = line.indexOf(':');
    const name = line.slice(0, colon).trim().toLowerCase();
    const values = headers.get(name) ?? [];
    values.push(line.slice(colon + 1).trim());
    headers.set(name, values);
  }
  return { first, headers, rest: bytes.subarray(end + 4) };
}

export const headersOf = (head: Buffer): Headers => splitHead(head).headers;

/** Reads one record that Weft wrote, compressed or not. */
export function parseRecord(stored: Buffer): WarcRecord {
  const { first, headers, rest } = splitHead(isGzipMember(stored) ? gunzipSync(stored) : stored);
  const length = Number(headers.get('content-length')?.[0]);
  if (!first.startsWith('WARC/') || !(length <= rest.length)) throw new Error('it is not a whole WARC record');
  return { fields: headers, block: rest.subarray(0, length) };
}

/** Enough of the start to hold a head. */
async function startOf(open: () => AsyncIterable<Buffer>): Promise<Buffer> {
  let start: Buffer = Buffer.alloc(0);
  for (const reach of HEAD_REACHES) if (!start.includes('\r\n\r\n')) start = await collect(open(), reach);
  return start;
}

function partOf(open: () => AsyncIterable<Buffer>, start: number, length: number): ByteSource {
  return {
    length,
    async *chunks() {
      let missing = length;
      // It reads on to the end, where gzip's checksum is.
      for await (const chunk of sliceChunks(open(), start, Infinity)) {
        if (missing > 0) yield chunk.subarray(0, missing);
        missing -= chunk.length;
      }
      if (missing > 0) throw new Error('it is not a whole WARC record');
    },
  };
}

/** A record's own bytes, or undefined if there are more than `maxBytes`. */
function unpackIfSmall(stored: Buffer, maxBytes: number): Buffer | undefined {
  try {
    return isGzipMember(stored) ? gunzipSync(stored, { maxOutputLength: maxBytes }) : stored;
  } catch (error) {
    if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') return undefined;
    throw error;
  }
}

/** As `parseRecord`, but a block of more than `maxBytes` is read only when it is asked for. */
export async function openRecord(stored: Bytes, maxBytes: number): Promise<WarcRecord<Bytes>> {
  const small = Buffer.isBuffer(stored) && unpackIfSmall(stored, maxBytes);
  if (small) return parseRecord(small);
  const isPacked = isGzipMember(await inMemory(stored, 1));
  const open = (): AsyncIterable<Buffer> => (isPacked ? gunzipChunks(chunksOf(stored)) : chunksOf(stored));
  const start = await startOf(open);
  const { first, headers, rest } = splitHead(start);
  const length = Number(headers.get('content-length')?.[0]);
  if (!first.startsWith('WARC/') || !(length >= 0)) throw new Error('it is not a whole WARC record');
  return { fields: headers, block: partOf(open, start.length - rest.length, length) };
}

export async function parseHttpResponse(block: Bytes): Promise<HttpMessage> {
  const open = (): AsyncIterable<Buffer> => chunksOf(block);
  const start = Buffer.isBuffer(block) ? block : await startOf(open);
  const { first, headers, rest } = splitHead(start);
  const headLength = start.length - rest.length;
  const body = Buffer.isBuffer(block) ? rest : partOf(open, headLength, block.length - headLength);
  return { status: Number(first.split(' ')[1]), headers, body };
}

export interface SentRequest {
  readonly method: string;
  readonly contentType: string;
  readonly body: Buffer;
}

/** What a request record says was sent. */
export function readRequest(stored: Buffer): SentRequest {
  const { first, headers, rest } = splitHead(parseRecord(stored).block);
  return { method: first.split(' ', 1)[0] ?? '', contentType: headers.get('content-type')?.[0] ?? '', body: rest };
}
