import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';

const FRAME_HEAD_BYTES = 9;
const DATA = 0;
const HEADERS = 1;
const END_STREAM = 1;

/**
 * The socket that undici gets for HTTP/2. undici reports a stream that the server cancelled as complete, so this reads
 * the heads of the frames that pass, to see whether the server said that the response was over.
 */
export class FrameWatcher extends Duplex {
  readonly alpnProtocol = 'h2';
  /** Cleared by whoever starts a request. */
  hasStreamEnded = false;
  private readonly socket: Socket;
  private readonly head = Buffer.alloc(FRAME_HEAD_BYTES);
  private headLength = 0;
  private payloadLeft = 0;

  constructor(socket: Socket) {
    super();
    this.socket = socket;
    socket.on('data', (piece: Buffer) => {
      this.watch(piece);
      if (!this.push(piece)) socket.pause();
    });
    // undici reports its errors to the request. This covers the time before it has taken the socket.
    this.on('error', () => {});
    socket.on('error', (error) => this.destroy(error)).on('close', () => this.push(null));
  }

  ref(): void {
    this.socket.ref();
  }

  unref(): void {
    this.socket.unref();
  }

  override _read(): void {
    this.socket.resume();
  }

  override _write(data: Buffer, _encoding: string, done: () => void): void {
    if (this.socket.writable) this.socket.write(data);
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.socket.destroy();
    // undici throws an uncaught TypeError if the socket of an HTTP/2 session closes without an error.
    done(error ?? new Error('the connection is closed'));
  }

  private watch(piece: Buffer): void {
    for (let at = 0; at < piece.length; ) {
      if (this.payloadLeft > 0) {
        const passed = Math.min(this.payloadLeft, piece.length - at);
        this.payloadLeft -= passed;
        at += passed;
      } else {
        const copied = piece.copy(this.head, this.headLength, at);
        this.headLength = (this.headLength + copied) % FRAME_HEAD_BYTES;
        at += copied;
        if (this.headLength > 0) return;
        this.payloadLeft = this.head.readUIntBE(0, 3);
      }
      if (this.payloadLeft === 0 && this.isLastFrame()) this.hasStreamEnded = true;
    }
  }

  private isLastFrame(): boolean {
    const type = this.head.readUInt8(3);
    return (type === DATA || type === HEADERS) && (this.head.readUInt8(4) & END_STREAM) !== 0;
  }
}
