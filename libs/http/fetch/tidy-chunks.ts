/** Where a body ends, decided as a browser decides it, and restated in the strict form that undici accepts. */

import { Bytes } from './byte-buffer.ts';
import type { Head } from './tidy-head.ts';

export interface Framing {
  /** The header that tells undici of this framing. */
  readonly header: string;
  /** True once the body is whole. */
  readonly done: boolean;
  /** Passes on what belongs to the body. False when the bytes break the framing or run past its end. */
  pass(piece: Buffer): boolean;
  /** Hears that the server has closed. */
  close?(): void;
}

type Emit = (bytes: Buffer) => void;

export function framingOf(head: Head, method: string, emit: Emit): Framing {
  if (method === 'HEAD' || head.status === 204 || head.status === 304) return new Counted(0, emit);
  if (head.version === '1.1' && wordsOf(head, 'transfer-encoding').includes('chunked')) return new Chunked(emit);
  const lengths = wordsOf(head, 'content-length').filter((word) => /^\d{1,15}$/.test(word));
  // Of lengths that disagree, only the greatest can lose nothing.
  const length = lengths.reduce((greatest, word) => Math.max(greatest, Number(word)), -1);
  return new Counted(length < 0 ? Infinity : length, emit);
}

/** Whether the server means to take another request on this connection. */
export function keepsAlive(head: Head): boolean {
  const words = wordsOf(head, 'connection');
  return !words.includes('close') && (head.version === '1.1' || words.includes('keep-alive'));
}

function wordsOf(head: Head, name: string): string[] {
  const words = head.headers.get(name)?.join(',').toLowerCase().split(',');
  return words?.map((word) => word.trim()) ?? [];
}

/** A body of a known length or, at Infinity, one that lasts until the connection closes. */
class Counted implements Framing {
  readonly header: string;
  readonly #emit: Emit;
  #left: number;

  constructor(length: number, emit: Emit) {
    this.header = length === Infinity ? 'connection: close' : `content-length: ${length}`;
    this.#left = length;
    this.#emit = emit;
  }

  get done(): boolean {
    return this.#left === 0;
  }

  pass(piece: Buffer): boolean {
    const fits = piece.length <= this.#left;
    const body = fits ? piece : piece.subarray(0, this.#left);
    this.#left -= body.length;
    if (body.length > 0) this.#emit(body);
    return fits;
  }
}

const maxLineLength = 16 * 1024;
const lineEnd = Buffer.from('\r\n');
const lastChunk = Buffer.from('0\r\n\r\n');

/** Browsers take padded sizes, bare line feeds and any trailer, where undici would give the page up. */
class Chunked implements Framing {
  readonly header = 'transfer-encoding: chunked';
  readonly #emit: Emit;
  #state: 'size' | 'trailer' | 'done' = 'size';
  #line = '';
  #left = 0;

  constructor(emit: Emit) {
    this.#emit = emit;
  }

  get done(): boolean {
    return this.#state === 'done';
  }

  pass(piece: Buffer): boolean {
    const data = new Bytes();
    const sound = this.#unchunk(piece, data);
    if (data.length > 0) {
      this.#emit(Buffer.from(`${data.length.toString(16)}\r\n`));
      this.#emit(data.all());
      this.#emit(lineEnd);
    }
    if (this.done) this.#emit(lastChunk);
    return sound;
  }

  close(): void {
    if (this.#state === 'trailer') this.#emit(lastChunk);
  }

  #unchunk(piece: Buffer, data: Bytes): boolean {
    let at = 0;
    while (at < piece.length && !this.done) {
      if (this.#left > 0) {
        const part = piece.subarray(at, at + this.#left);
        data.add(part);
        this.#left -= part.length;
        at += part.length;
      } else {
        const feed = piece.indexOf(0x0a, at);
        const end = feed < 0 ? piece.length : feed + 1;
        this.#line += piece.toString('latin1', at, end);
        at = end;
        if (this.#line.length > maxLineLength || (feed >= 0 && !this.#endLine())) return false;
      }
    }
    return at === piece.length;
  }

  #endLine(): boolean {
    const line = this.#line.trim();
    this.#line = '';
    if (this.#state === 'trailer') {
      if (line === '') this.#state = 'done';
    } else if (line !== '') {
      if (!/^[\da-f]{1,16}[ \t]*(?:;|$)/i.test(line)) return false;
      this.#left = Number.parseInt(line, 16);
      if (this.#left === 0) this.#state = 'trailer';
    }
    return true;
  }
}
