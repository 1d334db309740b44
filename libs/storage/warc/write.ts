// WARC 1.1 records, by hand: warcio takes ten times the CPU and rewrites header bytes.
import { hash, randomUUID } from 'node:crypto';
import { gzipMember } from './gzip.ts';

export type WarcFields = Readonly<Record<string, string | null | undefined>>;

export type RecordType = 'request' | 'response' | 'revisit';

/** One WARC record, as it will lie in its file. */
export interface PackedRecord {
  readonly type: RecordType;
  readonly bytes: Buffer;
}

export const sizeOfRecords = (records: readonly PackedRecord[]): number =>
  records.reduce((sum, { bytes }) => sum + bytes.length, 0);

const END = Buffer.from('\r\n\r\n');

export const digestOf = (bytes: Buffer): string => `sha256:${hash('sha256', bytes)}`;

const newId = (): string => `<urn:uuid:${randomUUID()}>`;

function fieldLines(fields: WarcFields): string {
  let lines = '';
  for (const name in fields) if (fields[name]) lines += `${name}: ${fields[name]}\r\n`;
  return lines;
}

/** One record, as a gzip member of its own if `compress`. Field values must hold no line break. */
export function packRecord(fields: WarcFields, block: readonly Buffer[], compress: boolean): Buffer {
  const length = block.reduce((sum, part) => sum + part.length, 0);
  const head = Buffer.from(`WARC/1.1\r\n${fieldLines(fields)}Content-Length: ${length}\r\n\r\n`);
  const record = Buffer.concat([head, ...block, END]);
  return compress ? gzipMember(record) : record;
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

export interface Exchange {
  readonly url: string;
  readonly date: string;
  readonly address: string;
  /** Set if the heads did not cross the wire as HTTP/1. */
  readonly protocol?: string | undefined;
  readonly requestHead: Buffer;
  readonly head: Buffer;
  readonly body: Buffer;
  readonly digest: string;
  readonly truncated: string | null;
  /** Makes the response a revisit record, which has no body. */
  readonly revisit?: Revisit | undefined;
}

export interface Revisit {
  readonly profile: 'server-not-modified' | 'identical-payload-digest';
  /** Of the record that holds the body. */
  readonly id: string | undefined;
  readonly url: string | undefined;
  readonly date: string | undefined;
}

/** The request and response records of one fetch. */
export function exchangeRecords(exchange: Exchange, compress: boolean): PackedRecord[] {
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
    'WARC-Profile': revisit && `http://netpreserve.org/warc/1.1/revisit/${revisit.profile}`,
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
  const block = revisit ? [exchange.head] : [exchange.head, exchange.body];
  return [
    { type: 'request', bytes: packRecord(request, [exchange.requestHead], compress) },
    { type, bytes: packRecord(response, block, compress) },
  ];
}
