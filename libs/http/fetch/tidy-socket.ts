import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';
import type { Relay } from './connector.ts';
import { type Framing, framingOf, keepsAlive } from './tidy-chunks.ts';
import { type Head, HeadReader } from './tidy-head.ts';
import { codeOf, Fault } from './messages.ts';

/** What has crossed the wire for one request. */
export interface Transcript {
  readonly method: string;
  readonly requestHead: Buffer;
  readonly reader: HeadReader;
  head?: Head;
  framing?: Framing;
}

/**
 * Stands between a socket and undici, whose parser is strict. The wire keeps the server's own head, and shows undici
 * a spotless response with the same body. However the socket ends, undici first gets every byte that came.
 */
export class Wire extends Duplex {
  /** Set when a request is written, and cleared by whoever takes its response. */
  transcript: Transcript | undefined;
  /** Why the wire ended, unless the server simply closed it. */
  fault: Fault | undefined;
  readonly #socket: Socket;
  readonly #relay: Relay | undefined;
  #ended = false;

  constructor(socket: Socket, relay?: Relay) {
    // In object mode, pieces reach undici without being joined.
    super({ readableObjectMode: true, decodeStrings: false });
    this.#socket = socket;
    this.#relay = relay;
    socket.on('data', (piece: Buffer) => this.#receive(piece));
    socket.on('error', (error) => this.#end(new Fault('connection-lost', `the connection broke (${codeOf(error)})`)));
    socket.on('end', () => this.#closed());
    socket.on('close', () => this.#end());
    this.on('error', () => {});
  }

  get isOpen(): boolean {
    return !this.#ended && !this.destroyed;
  }

  /** undici calls these two, so that an idle connection does not keep the process alive. */
  ref(): void {
    this.#socket.ref();
  }

  unref(): void {
    this.#socket.unref();
  }

  override _read(): void {}

  /** undici writes a head as text and a body as bytes. */
  override _write(data: string | Buffer, _encoding: string, done: () => void): void {
    if (this.isOpen) this.#socket.write(typeof data === 'string' ? this.#begin(data) : data);
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#socket.destroy();
    done(error);
  }

  #begin(text: string): Buffer {
    const requestHead = Buffer.from(text, 'latin1');
    capitaliseNames(requestHead, text);
    this.transcript = { method: text.slice(0, text.indexOf(' ')), requestHead, reader: new HeadReader() };
    return this.#relay?.address(requestHead) ?? requestHead;
  }

  #receive(piece: Buffer): void {
    const { transcript } = this;
    if (!transcript || transcript.framing?.done) {
      this.#end();
      return;
    }
    try {
      const body = transcript.head ? piece : this.#readHead(transcript, piece);
      const { head, framing } = transcript;
      if (!body || !head || !framing) return;
      if (!framing.pass(body) || (framing.done && !keepsAlive(head))) this.#end();
    } catch (error) {
      this.#end(error instanceof Fault ? error : new Fault('bad-response', codeOf(error)));
    }
  }

  /** Returns what follows the head, once that is whole. */
  #readHead(transcript: Transcript, piece: Buffer): Buffer | undefined {
    const found = transcript.reader.read(piece);
    if (found) this.#announce(transcript, found.head);
    return found?.rest;
  }

  #announce(transcript: Transcript, head: Head): void {
    transcript.head = head;
    transcript.framing = framingOf(head, transcript.method, (bytes) => this.push(bytes));
    this.push(Buffer.from(`HTTP/1.1 200 OK\r\n${transcript.framing.header}\r\n\r\n`, 'latin1'));
  }

  #closed(): void {
    const { transcript } = this;
    if (transcript && this.isOpen) {
      const head = transcript.head ? undefined : transcript.reader.unfinished();
      if (head) this.#announce(transcript, head);
      transcript.framing?.close?.();
    }
    this.#end();
  }

  #end(fault?: Fault): void {
    if (!this.isOpen) return;
    this.#ended = true;
    this.fault = fault;
    this.#socket.destroy();
    this.push(null);
  }
}

/** Some small servers know a header only as browsers spell it, and undici writes `host` in lower case. */
function capitaliseNames(head: Buffer, text: string): void {
  for (let feed = text.indexOf('\n'); feed >= 0; feed = text.indexOf('\n', feed + 1)) {
    const colon = text.indexOf(':', feed);
    for (let at = feed + 1; at < colon; at++) {
      const code = text.charCodeAt(at);
      if ((at === feed + 1 || text[at - 1] === '-') && code >= 0x61 && code <= 0x7a) head[at] = code - 0x20;
    }
  }
}
