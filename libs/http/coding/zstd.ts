// fzstd allocates whatever window a frame asks for, and decodes all that it is given at once. So the frames are taken
// apart here (RFC 8878), and it gets one block at a time.
import { Decompress } from 'fzstd';

const MAGIC = 0xfd2fb528;
const SKIPPABLE_MAGIC = 0x184d2a5;
/** As in browsers (RFC 9659). */
const MAX_WINDOW_BYTES = 8 * 1024 * 1024;
const MAX_BLOCK_BYTES = 128 * 1024;
const BLOCK_HEAD_BYTES = 3;
const RLE_BLOCK = 1;
/** fzstd moves its whole window for each block. This bounds the bytes so moved, at first and for each of output. */
const WORK = { atFirst: 4e9, perByte: 512 } as const;
const MIN_BLOCK_WORK = 64 * 1024;

const isSkippable = (magic: number): boolean => magic >>> 4 === SKIPPABLE_MAGIC;

export function isZstd(input: Buffer): boolean {
  const magic = input.length >= 4 ? input.readUInt32LE(0) : 0;
  return magic === MAGIC || isSkippable(magic);
}

interface Frame {
  /** A head for the same blocks that is long enough for fzstd to start on, and promises no checksum. */
  readonly head: Buffer;
  readonly windowBytes: number;
  readonly checksumBytes: number;
}

/** The frame that starts here, and the length of its head. Undefined until all of the head has come. */
function parseFrame(bytes: Buffer): (Frame & { readonly headBytes: number }) | undefined {
  const flags = bytes[4] ?? 0;
  const isOneSegment = (flags & 0x20) !== 0;
  const sizeAt = (isOneSegment ? 5 : 6) + ([0, 1, 2, 4][flags & 3] ?? 0);
  const sizeBytes = [Number(isOneSegment), 2, 4, 8][flags >> 6] ?? 0;
  const headBytes = sizeAt + sizeBytes;
  if (bytes.length < headBytes) return undefined;
  if (bytes.subarray(isOneSegment ? 5 : 6, sizeAt).some(Boolean)) throw new Error('it needs a dictionary');
  const descriptor = bytes[5] ?? 0;
  const declared = isOneSegment ? Infinity : 2 ** (10 + (descriptor >> 3)) * (1 + (descriptor & 7) / 8);
  const size = sizeBytes ? bytes.readUIntLE(sizeAt, Math.min(sizeBytes, 6)) + (sizeBytes === 2 ? 256 : 0) : Infinity;
  const needed = Math.min(declared, size);
  if (needed > MAX_WINDOW_BYTES) throw new Error('it needs a window of more than 8 MiB');
  const exponent = Math.ceil(Math.log2(Math.max(needed, 1024)));
  const head = Buffer.alloc(18);
  head.writeUInt32LE(MAGIC);
  head[4] = 0xc3;
  head[5] = (exponent - 10) << 3;
  return { head, headBytes, windowBytes: 2 ** exponent, checksumBytes: flags & 4 };
}

export class ZstdDecoder {
  private pending: Buffer = Buffer.alloc(0);
  private toSkip = 0;
  private frame: (Frame & { readonly engine: Decompress }) | undefined;
  private output: Buffer = Buffer.alloc(0);
  private workLeft: number = WORK.atFirst;

  /** Whether the input so far stops inside a frame. */
  get isInFrame(): boolean {
    return this.frame !== undefined;
  }

  /** Gives the output of each block that is now whole. Throws at damage. */
  *push(chunk: Buffer): Generator<Buffer> {
    this.pending = this.pending.length > 0 ? Buffer.concat([this.pending, chunk]) : chunk;
    for (;;) {
      this.toSkip -= this.take(this.toSkip).length;
      const hasAdvanced = this.frame ? this.readBlock(this.frame) : this.readFrameHead();
      if (!hasAdvanced) return;
      yield this.output;
      this.output = Buffer.alloc(0);
    }
  }

  private take(length: number): Buffer {
    const taken = this.pending.subarray(0, length);
    this.pending = this.pending.subarray(length);
    return taken;
  }

  private readFrameHead(): boolean {
    const { pending } = this;
    if (pending.length < 8) return false;
    if (!isZstd(pending)) throw new Error('the bytes are damaged');
    if (isSkippable(pending.readUInt32LE(0))) {
      this.spend(MIN_BLOCK_WORK);
      this.toSkip = 8 + pending.readUInt32LE(4);
      return true;
    }
    const frame = parseFrame(pending);
    if (!frame) return false;
    const engine = new Decompress((block) => {
      if (block.length > 0) this.output = Buffer.from(block);
    });
    engine.push(frame.head);
    this.take(frame.headBytes);
    this.frame = { ...frame, engine };
    return true;
  }

  private readBlock({ engine, windowBytes, checksumBytes }: Frame & { readonly engine: Decompress }): boolean {
    if (this.pending.length < BLOCK_HEAD_BYTES) return false;
    const head = this.pending.readUIntLE(0, BLOCK_HEAD_BYTES);
    const size = head >> 3;
    if (size > MAX_BLOCK_BYTES) throw new Error('the bytes are damaged');
    const length = BLOCK_HEAD_BYTES + (((head >> 1) & 3) === RLE_BLOCK ? 1 : size);
    if (this.pending.length < length) return false;
    this.spend(Math.max(windowBytes, MIN_BLOCK_WORK));
    const block = this.take(length);
    if (size > 0) engine.push(block);
    this.workLeft += this.output.length * WORK.perByte;
    if (head & 1) {
      this.frame = undefined;
      this.toSkip = checksumBytes;
    }
    return true;
  }

  private spend(work: number): void {
    this.workLeft -= work;
    if (this.workLeft < 0) throw new Error('it has too many tiny blocks');
  }
}
