import { gunzipSync } from 'node:zlib';

type Headers = ReadonlyMap<string, readonly string[]>;

export interface WarcRecord {
  /** By lower-case name. */
  readonly fields: Headers;
  readonly block: Buffer;
}

export interface HttpMessage {
  readonly status: number;
  /** By lower-case name, as latin1. */
  readonly headers: Headers;
  /** As it came, content codings kept. */
  readonly body: Buffer;
}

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

/** Reads one record that Weft wrote, compressed or not. */
export function parseRecord(stored: Buffer): WarcRecord {
  const { first, headers, rest } = splitHead(stored[0] === 0x1f ? gunzipSync(stored) : stored);
  const length = Number(headers.get('content-length')?.[0]);
  if (!first.startsWith('WARC/') || !(length <= rest.length)) throw new Error('it is not a whole WARC record');
  return { fields: headers, block: rest.subarray(0, length) };
}

export function parseHttpResponse(block: Buffer): HttpMessage {
  const { first, headers, rest } = splitHead(block);
  return { status: Number(first.split(' ')[1]), headers, body: rest };
}
