import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';
import { ByteBuffer } from '../../base/bytes/index.ts';
import type { ForwardProxy } from './connector.ts';
import { describeError, FetchError } from './messages.ts';
import { ChunkTidier } from './tidy-chunks.ts';
import { type HeadLines, HeadTidier, headForUndici } from './tidy-head.ts';

/** A socket gives way after this much, so that many fast downloads cannot hold up the event loop. */
const BYTES_AT_A_GO = 256 * 1024;

/** One request and its response, as they cross the socket. */
export interface Transcript {
  readonly method: string;
  readonly requestHead: Buffer;
  readonly headTidier: HeadTidier;
  head?: HeadLines;
  chunkTidier?: ChunkTidier;
}

/**
 * The socket that undici gets for HTTP/1. It repairs what undici would reject, and keeps both heads for the archive.
 * However the real socket ends, undici first gets every byte that came.
 */
export class TidySocket extends Duplex {
  /** Set when a request is written, and cleared by whoever takes its response. */
  transcript: Transcript | undefined;
  /** Why the socket ended, unless the server simply closed it. */
  failure: FetchError | undefined;
  private readonly socket: Socket;
  private readonly forwardProxy: ForwardProxy | undefined;
  private hasEnded = false;
  private bytesSincePause = 0;
  /** What is ready for undici of the piece in hand. Tiny chunks would be slow to push one by one. */
  private tidied = new ByteBuffer();

  constructor(socket: Socket, forwardProxy?: ForwardProxy) {
    // In object mode, pieces reach undici without being joined.
    super({ readableObjectMode: true, decodeStrings: false });
    this.socket = socket;
    this.forwardProxy = forwardProxy;
    socket.on('data', this.onData).on('error', this.onError).on('end', this.onEnd).on('close', this.onClose);
    // undici reports its errors to the request. This covers the time before it has taken the socket.
    this.on('error', () => {});
  }

  get isOpen(): boolean {
    return !this.hasEnded && !this.destroyed;
  }

  /** Lets go of the real socket, which has become a tunnel. */
  release(): void {
    this.socket.off('data', this.onData).off('error', this.onError).off('end', this.onEnd).off('close', this.onClose);
  }

  /** undici calls `ref` and `unref`, so that an idle connection does not keep the process alive. */
  ref(): void {
    this.socket.ref();
  }

  unref(): void {
    this.socket.unref();
  }

  override _read(): void {}

  /** undici writes a head as text and a body as bytes. */
  override _write(data: string | Buffer, _encoding: string, done: () => void): void {
    if (this.isOpen) this.socket.write(typeof data === 'string' ? this.beginRequest(data) : data);
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.socket.destroy();
    done(error);
  }

  private beginRequest(text: string): Buffer {
    const requestHead = capitaliseNames(text);
    this.transcript = { method: text.slice(0, text.indexOf(' ')), requestHead, headTidier: new HeadTidier() };
    return this.forwardProxy?.rewriteRequest(requestHead) ?? requestHead;
  }

  private readonly onData = (piece: Buffer): void => {
    try {
      if (!this.transcript || !this.tidy(this.transcript, piece)) this.stop();
    } catch (error) {
      this.stop(error instanceof FetchError ? error : new FetchError('bad-response', describeError(error)));
    }
    this.bytesSincePause += piece.length;
    if (this.bytesSincePause >= BYTES_AT_A_GO) this.giveWay();
  };

  private giveWay(): void {
    this.bytesSincePause = 0;
    this.socket.pause();
    setImmediate(() => this.socket.resume());
  }

  private readonly onError = (error: Error): void =>
    this.stop(new FetchError('connection-lost', `the connection broke (${describeError(error)})`));

  private readonly onEnd = (): void => {
    const { transcript } = this;
    if (transcript && this.isOpen) {
      const head = transcript.head ? undefined : transcript.headTidier.unfinished();
      if (head) this.passHead(transcript, head);
      transcript.chunkTidier?.end();
      this.flush();
    }
    this.stop();
  };

  private readonly onClose = (): void => this.stop();

  /** False if nothing that follows this piece can be understood. */
  private tidy(transcript: Transcript, piece: Buffer): boolean {
    let body = piece;
    if (!transcript.head) {
      const found = transcript.headTidier.add(piece);
      if (!found) return true;
      this.passHead(transcript, found.head);
      body = found.rest;
    }
    if (!transcript.chunkTidier) {
      if (body.length > 0) this.push(body);
      return true;
    }
    const isSound = transcript.chunkTidier.add(body);
    this.flush();
    return isSound;
  }

  private passHead(transcript: Transcript, head: HeadLines): void {
    const { bytes, isChunked } = headForUndici(head, transcript.method);
    transcript.head = head;
    if (isChunked) transcript.chunkTidier = new ChunkTidier((part) => this.tidied.add(part));
    this.push(bytes);
  }

  private flush(): void {
    if (this.tidied.length === 0) return;
    this.push(this.tidied.all());
    this.tidied = new ByteBuffer();
  }

  private stop(failure?: FetchError): void {
    if (!this.isOpen) return;
    this.hasEnded = true;
    this.failure = failure;
    this.socket.destroy();
    this.push(null);
  }
}

/** Some small servers know a header only as browsers spell it, and undici writes `host` in lower case. */
function capitaliseNames(text: string): Buffer {
  const head = Buffer.from(text, 'latin1');
  for (let feed = text.indexOf('\n'); feed >= 0; feed = text.indexOf('\n', feed + 1)) {
    const colon = text.indexOf(':', feed);
    for (let at = feed + 1; at < colon; at++) {
      const startsWord = at === feed + 1 || text[at - 1] === '-';
      if (startsWord) head[at] = text.charAt(at).toUpperCase().charCodeAt(0);
    }
  }
  return head;
}
