// WARC 1.1 records, by hand: warcio takes ten times the CPU and rewrites header bytes.
import { createHash, hash, randomUUID } from 'node:crypto';
import { type Bytes, chunksOf, joinBytes, Spool, type Spooler } from '../../base/bytes/index.ts';
import { gzipMember } from './gzip.ts';
import { gzipChunks } from './gzip-stream.ts';

export type WarcFields = Readonly<Record<string, string | null | undefined>>;

/** What is made of a page in a browser, by its media type. */
const DERIVED_TYPES = { dom: 'text/html; charset=utf-8', screenshot: 'image/png' } as const;

/** A `page-resource` is the response to a request that a rendered page made. */
export type RecordType = 'request' | 'response' | 'revisit' | 'page-resource' | keyof typeof DERIVED_TYPES;

/** One WARC record, as it will lie in its file. */
export interface PackedRecord {
  readonly type: RecordType;
  readonly bytes: Bytes;
}

export const sizeOfRecords = (records: readonly PackedRecord[]): number =>
  records.reduce((sum, { bytes }) => sum + bytes.length, 0);

const END = Buffer.from('\r\n\r\n');

export const digestOf = (bytes: Buffer): string => `sha256:${hash('sha256', bytes)}`;

export async function digestOfChunks(chunks: AsyncIterable<Buffer>): Promise<string> {
  const digest = createHash('sha256');
  for await (const chunk of chunks) digest.update(chunk);
  return `sha256:${digest.digest('hex')}`;
}

const newId = (): string => `<urn:uuid:${randomUUID()}>`;

function fieldLines(fields: WarcFields): string {
  let lines = '';
  for (const name in fields) if (fields[name]) lines += `${name}: ${fields[name]}\r\n`;
  return lines;
}

function recordHead(fields: WarcFields, block: readonly Bytes[]): Buffer {
  const length = block.reduce((sum, part) => sum + part.length, 0);
  return Buffer.from(`WARC/1.1\r\n${fieldLines(fields)}Content-Length: ${length}\r\n\r\n`);
}

/** One record, as a gzip member of its own if `compress`. Field values must hold no line break. */
export function packRecord(fields: WarcFields, block: readonly Buffer[], compress: boolean): Buffer {
  const record = Buffer.concat([recordHead(fields, block), ...block, END]);
  return compress ? gzipMember(record) : record;
}

/** As `packRecord`, for a block of any size. It never holds up the event loop. */
export async function spoolRecord(
  fields: WarcFields,
  block: readonly Bytes[],
  compress: boolean,
  spooler: Spooler,
): Promise<Bytes> {
  const record = joinBytes([recordHead(fields, block), ...block, END]);
  const spool = new Spool(spooler);
  for await (const chunk of compress ? gzipChunks(record) : chunksOf(record)) spool.add(chunk);
  return spool.bytes();
}

/** A record that was read, with another block. `fields` are by lower-case name. */
export function repackRecord(
  fields: ReadonlyMap<string, readonly string[]>,
  digest: string | undefined,
  block: readonly Bytes[],
  compress: boolean,
): AsyncIterable<Buffer> {
  const spelled = (name: string): string => name.replace(/\b(?:warc|id|uri|ip)\b|\b./g, (part) => part.toUpperCase());
  const kept = Object.fromEntries([...fields].map(([name, [value]]) => [spelled(name), value]));
  const head = recordHead({ ...kept, 'WARC-Payload-Digest': digest, 'Content-Length': undefined }, block);
  const record = joinBytes([head, ...block, END]);
  return compress ? gzipChunks(record) : chunksOf(record);
}

export function warcinfoRecord(filename: string, info: WarcFields, compress: boolean): Buffer {
  const fields = {
    'WARC-Type': 'warcinfo',
    'WARC-Record-ID': newId(),
    'WARC-Date': new Date().toISOString(),
    'WARC-Filename': filename,
    'Content-Type': 'application/warc-fields',
  };
  const conformsTo = 'https://iipc.github.io/warc-specifications/specifications/warc-format/warc-1.1/';
  const block = fieldLines({ ...info, format: 'WARC File Format 1.1', conformsTo });
  return packRecord(fields, [Buffer.from(block)], compress);
}

export interface Exchange<Body extends Bytes = Buffer> {
  readonly url: string;
  readonly date: string;
  readonly address: string;
  /** Set if the heads did not cross the wire as HTTP/1. */
  readonly protocol?: string | undefined;
  readonly requestHead: Buffer;
  readonly requestBody?: Buffer | undefined;
  readonly head: Buffer;
  readonly body: Body;
  readonly digest: string;
  readonly truncated: string | null;
  /** Makes the response a revisit record, which has no body. */
  readonly revisit?: Revisit | undefined;
}

/** The last is Weft's own: other bytes came, but what a continuous crawl compares of them is the same. */
const REVISIT_PROFILES = {
  'server-not-modified': 'http://netpreserve.org/warc/1.1/revisit/server-not-modified',
  'identical-payload-digest': 'http://netpreserve.org/warc/1.1/revisit/identical-payload-digest',
  'same-content': 'urn:weft:revisit:same-content',
};

export interface Revisit {
  readonly profile: keyof typeof REVISIT_PROFILES;
  /** Of the record that holds the body. */
  readonly id: string | undefined;
  readonly url: string | undefined;
  readonly date: string | undefined;
}

function fieldsOf(exchange: Exchange<Bytes>): { type: RecordType; request: WarcFields; response: WarcFields } {
  const { revisit } = exchange;
  const type = revisit ? 'revisit' : 'response';
  const id = newId();
  const response = {
    'WARC-Type': type,
    'WARC-Record-ID': id,
    'WARC-Date': exchange.date,
    'WARC-Target-URI': exchange.url,
    'WARC-IP-Address': exchange.address,
    'WARC-Protocol': exchange.protocol,
    'WARC-Payload-Digest': exchange.digest,
    'WARC-Truncated': exchange.truncated,
    'WARC-Profile': revisit && REVISIT_PROFILES[revisit.profile],
    'WARC-Refers-To': revisit?.id,
    'WARC-Refers-To-Target-URI': revisit?.url,
    'WARC-Refers-To-Date': revisit?.date,
    'Content-Type': 'application/http; msgtype=response',
  };
  const request = {
    'WARC-Type': 'request',
    'WARC-Record-ID': newId(),
    'WARC-Date': exchange.date,
    'WARC-Target-URI': exchange.url,
    'WARC-Concurrent-To': id,
    'Content-Type': 'application/http; msgtype=request',
  };
  return { type, request, response };
}

const requestBlockOf = ({ requestHead, requestBody }: Exchange<Bytes>): Buffer[] =>
  requestBody ? [requestHead, requestBody] : [requestHead];

const blockOf = <Body extends Bytes>({ revisit, head, body }: Exchange<Body>): (Buffer | Body)[] =>
  revisit ? [head] : [head, body];

/** As `exchangeRecords`, for a body of any size. */
export async function spoolExchange(
  exchange: Exchange<Bytes>,
  compress: boolean,
  spooler: Spooler,
): Promise<PackedRecord[]> {
  const { type, request, response } = fieldsOf(exchange);
  return [
    { type: 'request', bytes: packRecord(request, requestBlockOf(exchange), compress) },
    { type, bytes: await spoolRecord(response, blockOf(exchange), compress, spooler) },
  ];
}

/** The request and response records of one fetch. */
export function exchangeRecords(exchange: Exchange, compress: boolean): (PackedRecord & { readonly bytes: Buffer })[] {
  const { type, request, response } = fieldsOf(exchange);
  return [
    { type: 'request', bytes: packRecord(request, requestBlockOf(exchange), compress) },
    { type, bytes: packRecord(response, blockOf(exchange), compress) },
  ];
}

/** A `resource` record under a name such as `urn:dom:URL`, which no replay takes for the page itself. */
export function derivedRecord(
  type: keyof typeof DERIVED_TYPES,
  url: string,
  bytes: Buffer,
  compress: boolean,
): PackedRecord & { readonly bytes: Buffer } {
  const fields = {
    'WARC-Type': 'resource',
    'WARC-Record-ID': newId(),
    'WARC-Date': new Date().toISOString(),
    'WARC-Target-URI': `urn:${type}:${url}`,
    'WARC-Block-Digest': digestOf(bytes),
    'Content-Type': DERIVED_TYPES[type],
  };
  return { type, bytes: packRecord(fields, [bytes], compress) };
}
