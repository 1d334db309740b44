/** A response's head, read as leniently as a browser reads it, and written out again well-formed. */

// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control bytes are what is being tidied.

import { Bytes } from './byte-buffer.ts';
import { Fault } from './messages.ts';

export interface Head {
  readonly version: '1.0' | '1.1';
  readonly status: number;
  readonly reason: string;
  readonly fields: readonly Field[];
  readonly headers: ReadonlyMap<string, readonly string[]>;
}

interface Field {
  readonly name: string;
  /** All that follows the colon, white space included. */
  text: string;
}

const maxHeadSize = 256 * 1024;
/** How much may come before `HTTP`: a byte order mark, or line ends left over from the last response. */
const maxJunk = 8;
const [lf, cr] = [0x0a, 0x0d];
const statusLine = /^HTTP(?:\/(\d)(?:\.(\d))?)?[^ \t]*(?:[ \t]+(\d+)[ \t]*)?/i;
const fieldName = /^([!#$%&'*+.^`|~\w-]+)[ \t]*:/;
const controls = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]/g;

/** Finds the final head in a connection's bytes, passing over informational ones. Throws a Fault if there is none. */
export class HeadReader {
  readonly #bytes = new Bytes();
  #start = 0;
  #searched = 0;
  #hasBegun = false;

  /** True once the start of a status line has come. */
  get hasBegun(): boolean {
    return this.#hasBegun;
  }

  read(piece: Buffer): { head: Head; rest: Buffer } | undefined {
    this.#bytes.add(piece);
    const bytes = this.#bytes.all();
    for (;;) {
      const from = this.#findStatusLine(bytes);
      const end = from < 0 ? -1 : this.#findEnd(bytes, from);
      if ((end < 0 ? bytes.length : end) > maxHeadSize) throw new Fault('bad-response', 'the headers are over 256 KB');
      if (end < 0) return undefined;
      const head = parseHead(bytes.toString('latin1', from, end));
      if (head.status >= 200) return { head, rest: bytes.subarray(end) };
      this.#start = end;
    }
  }

  /** At a close: a redirect or an error that lacks only its blank line. A page cut there is better asked for again. */
  unfinished(): Head | undefined {
    const text = this.#bytes.all().toString('latin1', this.#start);
    return /^HTTP\/\S+ +[3-5]\d\d\s/.test(text) && text.endsWith('\n') ? parseHead(text) : undefined;
  }

  #findStatusLine(bytes: Buffer): number {
    const opening = bytes.toString('latin1', this.#start, this.#start + maxJunk + 4);
    const at = opening.search(/HTTP/i);
    this.#hasBegun ||= at >= 0;
    if (at >= 0) return this.#start + at;
    if (opening.length < maxJunk + 4) return -1;
    throw new Fault('bad-response', 'the answer is not HTTP');
  }

  #findEnd(bytes: Buffer, from: number): number {
    for (let at = Math.max(from, this.#searched); at < bytes.length; at++) {
      if (bytes[at] === lf && (bytes[at - 1] === lf || (bytes[at - 1] === cr && bytes[at - 2] === lf))) return at + 1;
    }
    this.#searched = bytes.length;
    return -1;
  }
}

function parseHead(text: string): Head {
  const [first = '', ...lines] = text.split(/[\r\n]+/);
  const [opening = '', major = '1', minor = '0', code = '200'] = statusLine.exec(first) ?? [];
  const status = Number(code);
  if (status < 100 || status > 999) throw new Fault('bad-response', 'the status code is not three digits');
  const fields = parseFields(lines);
  const headers = new Map<string, string[]>();
  for (const { name, text } of fields) {
    const key = name.toLowerCase();
    const values = headers.get(key);
    if (values) values.push(trim(text));
    else headers.set(key, [trim(text)]);
  }
  return {
    version: major + minor >= '11' ? '1.1' : '1.0',
    status,
    reason: first.slice(opening.length),
    fields,
    headers,
  };
}

function parseFields(lines: readonly string[]): Field[] {
  const fields: Field[] = [];
  let last: Field | undefined;
  for (const line of lines) {
    if (last && isBlank(line, 0)) {
      last.text += ` ${trim(line)}`;
    } else {
      const [opening, name] = fieldName.exec(line) ?? [];
      last = opening && name ? { name, text: line.slice(opening.length) } : undefined;
      if (last) fields.push(last);
    }
  }
  return fields;
}

/** Not String's trim, which also takes 0xA0, the last byte of many UTF-8 characters. */
function trim(text: string): string {
  let from = 0;
  let to = text.length;
  while (isBlank(text, from)) from++;
  while (to > from && isBlank(text, to - 1)) to--;
  return text.slice(from, to);
}

function isBlank(text: string, at: number): boolean {
  return text[at] === ' ' || text[at] === '\t';
}

/** The head to archive before a body of this length. Headers that would mislead a reader of it are renamed. */
export function archivedHead({ version, status, reason, fields }: Head, bodyLength: number): Buffer {
  let text = `HTTP/${version} ${status} ${reason}\r\n`;
  let hasLength = false;
  for (const field of fields) {
    const key = field.name.toLowerCase();
    let misleads = key === 'transfer-encoding';
    if (key === 'content-length') {
      misleads = hasLength || trim(field.text) !== String(bodyLength);
      hasLength ||= !misleads;
    }
    text += `${misleads ? 'X-Weft-Original-' : ''}${field.name}:${field.text}\r\n`;
  }
  return Buffer.from(`${text}\r\n`.replace(controls, ' '), 'latin1');
}
