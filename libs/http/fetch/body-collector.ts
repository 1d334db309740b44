import { ByteBuffer } from './byte-buffer.ts';

/** The one place where a response's body is gathered, whichever protocol brought it. */
export class BodyCollector {
  private readonly bytes = new ByteBuffer();
  private readonly limit: number;

  constructor(limit: number) {
    this.limit = limit;
  }

  get length(): number {
    return this.bytes.length;
  }

  /** Keeps as much of the chunk as the limit allows. False if that was not all of it. */
  add(chunk: Buffer): boolean {
    const room = this.limit - this.bytes.length;
    const fits = chunk.length <= room;
    this.bytes.add(fits ? chunk : chunk.subarray(0, room));
    return fits;
  }

  body(): Buffer {
    return this.bytes.all();
  }
}
