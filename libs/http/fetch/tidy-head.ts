/** Rewrites a response head that a browser would accept into one that undici's strict parser accepts too. */

import { ByteBuffer } from '../../base/bytes/index.ts';
import { FetchError } from './messages.ts';

/** The lines of a well-formed head, as latin1 and without line ends. Lines that needed no repair are as they came. */
export interface HeadLines {
  readonly statusLine: string;
  readonly fields: readonly string[];
}

export const MAX_HEAD_SIZE = 256 * 1024;
/** How much may come before `HTTP`: a byte order mark, or line ends left over from the last response. */
const MAX_JUNK = 8;
const LF = 0x0a;
const CR = 0x0d;
const SLOPPY_STATUS = /^HTTP(?:\/(\d)(?:\.(\d))?)?[^ \t]*(?:[ \t]+(\d+)[ \t]*)?/i;
const SLOPPY_NAME = /^([!#$%&'*+.^`|~\w-]+)[ \t]*:/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: control bytes are what is being tidied.
const CONTROLS = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]/g;
const INFORMATIONAL = /^HTTP\S+ 1/;
const BODILESS = /^HTTP\S+ [23]04/;
const CONTENT_LENGTH = /^content-length:/i;
const TRANSFER_ENCODING = /^transfer-encoding:/i;

/** Gathers bytes until a response's final head is whole. It drops 1xx heads, as undici rejects 100 and 101. */
export class HeadTidier {
  /** True once the start of a status line has come. */
  hasBegun = false;
  private readonly bytes = new ByteBuffer();
  private start = 0;
  private searched = 0;

  /** Gives the head and the bytes after it, once it is whole. Throws a FetchError if this cannot be HTTP. */
  add(piece: Buffer): { head: HeadLines; rest: Buffer } | undefined {
    this.bytes.add(piece);
    const bytes = this.bytes.all();
    for (;;) {
      const from = this.findStatusLine(bytes);
      const end = from === undefined ? undefined : this.findEnd(bytes, from);
      if ((end ?? bytes.length) > MAX_HEAD_SIZE) throw new FetchError('bad-response', 'the headers are over 256 KB');
      if (end === undefined) return undefined;
      const head = tidyLines(bytes.toString('latin1', from, end));
      if (!INFORMATIONAL.test(head.statusLine)) return { head, rest: bytes.subarray(end) };
      this.start = end;
    }
  }

  /** After a close: a redirect or an error that lacks only its blank line. A 2xx cut there is better fetched again. */
  unfinished(): HeadLines | undefined {
    const text = this.bytes.all().toString('latin1', this.start);
    return /^HTTP\/\S+ +[3-5]\d\d\s/.test(text) && text.endsWith('\n') ? tidyLines(text) : undefined;
  }

  private findStatusLine(bytes: Buffer): number | undefined {
    const span = MAX_JUNK + 'HTTP'.length;
    const opening = bytes.toString('latin1', this.start, this.start + span);
    const at = opening.search(/HTTP/i);
    this.hasBegun ||= at >= 0;
    if (at >= 0) return this.start + at;
    if (opening.length < span) return undefined;
    throw new FetchError('bad-response', 'the answer is not HTTP');
  }

  private findEnd(bytes: Buffer, from: number): number | undefined {
    for (let at = bytes.indexOf(LF, Math.max(from, this.searched)); at >= 0; at = bytes.indexOf(LF, at + 1)) {
      if (bytes[at - 1] === LF || (bytes[at - 1] === CR && bytes[at - 2] === LF)) return at + 1;
    }
    this.searched = bytes.length;
    return undefined;
  }
}

function tidyLines(text: string): HeadLines {
  const [first = '', ...lines] = text.split(/[\r\n]+/);
  return {
    statusLine: tidyStatusLine(first).replace(CONTROLS, ' '),
    fields: tidyFields(lines).map((field) => field.replace(CONTROLS, ' ')),
  };
}

function tidyStatusLine(line: string): string {
  const [opening = '', major = '1', minor = '0', code = '200'] = SLOPPY_STATUS.exec(line) ?? [];
  const status = Number(code);
  if (status < 100 || status > 999) throw new FetchError('bad-response', 'the status code is not three digits');
  const version = Number(`${major}.${minor}`) >= 1.1 ? '1.1' : '1.0';
  return `HTTP/${version} ${status} ${line.slice(opening.length)}`;
}

/** Unfolds folded lines, closes up a space before the colon, and drops lines that are no headers. */
function tidyFields(lines: readonly string[]): string[] {
  const fields: string[] = [];
  let followsField = false;
  for (const line of lines) {
    if (followsField && isBlank(line, 0)) {
      fields.push(`${fields.pop()} ${trimBlanks(line)}`);
      continue;
    }
    const [opening = '', name] = SLOPPY_NAME.exec(line) ?? [];
    followsField = name !== undefined;
    if (followsField) fields.push(`${name}:${line.slice(opening.length)}`);
  }
  return fields;
}

/** Not String's trim, which also takes 0xA0, the last byte of many UTF-8 characters. */
export function trimBlanks(text: string): string {
  let from = 0;
  let to = text.length;
  while (isBlank(text, from)) from++;
  while (to > from && isBlank(text, to - 1)) to--;
  return text.slice(from, to);
}

function isBlank(text: string, at: number): boolean {
  return text[at] === ' ' || text[at] === '\t';
}

/** The head for undici, which rejects lengths that are repeated, invalid, beside chunks or on a 204 or 304. */
export function headForUndici(head: HeadLines, method: string): { bytes: Buffer; isChunked: boolean } {
  const { statusLine, fields } = head;
  const kept = fields.filter((field) => !CONTENT_LENGTH.test(field) && !TRANSFER_ENCODING.test(field));
  const mayHaveBody = method !== 'CONNECT' && !BODILESS.test(statusLine);
  const mayHaveChunks = mayHaveBody && method !== 'HEAD' && statusLine.startsWith('HTTP/1.1');
  const isChunked = mayHaveChunks && wordsOf(fields, TRANSFER_ENCODING).includes('chunked');
  const lengths = wordsOf(fields, CONTENT_LENGTH).filter((word) => /^\d{1,15}$/.test(word));
  if (isChunked) {
    kept.push('Transfer-Encoding: chunked');
  } else if (mayHaveBody && lengths.length > 0) {
    // Of lengths that disagree, only the greatest can lose nothing.
    kept.push(`Content-Length: ${lengths.reduce((greatest, word) => Math.max(greatest, Number(word)), 0)}`);
  }
  return { bytes: joinHead(statusLine, kept), isChunked };
}

/** The head to archive before a body of this length. Headers that would mislead a WARC reader are renamed. */
export function headForArchive({ statusLine, fields }: HeadLines, bodyLength: number): Buffer {
  const trueLength = fields.findIndex((field) => CONTENT_LENGTH.test(field) && fieldValue(field) === `${bodyLength}`);
  const renamed = fields.map((field, at) => {
    const misleads = TRANSFER_ENCODING.test(field) || (CONTENT_LENGTH.test(field) && at !== trueLength);
    return misleads ? `X-Weft-Original-${field}` : field;
  });
  return joinHead(statusLine, renamed);
}

export function joinHead(firstLine: string, fields: readonly string[]): Buffer {
  return Buffer.from([firstLine, ...fields, '\r\n'].join('\r\n'), 'latin1');
}

function fieldValue(field: string): string {
  return trimBlanks(field.slice(field.indexOf(':') + 1));
}

function wordsOf(fields: readonly string[], name: RegExp): string[] {
  const values = fields.filter((field) => name.test(field)).map(fieldValue);
  return values.join(',').toLowerCase().split(',').map(trimBlanks);
}
