import { Allowance } from './allowance.ts';
import { ByteBuffer } from './byte-buffer.ts';
import { SpoolFile, type SpoolPlace } from './spool-file.ts';

/** More than this always goes to disk. */
export const MAX_BUFFERED_BYTES = 1024 * 1024;
/** Less than this never does: it is no more than a connection costs anyway. */
const MIN_SPOOLED_BYTES = 16 * 1024;

/** What all the spools of a process may hold in memory. Nothing waits for it: the rest goes to disk. */
const memory = new Allowance(32_000_000);

/** Owns spools, and frees their memory and their files together. */
export class Spooler {
  private readonly place: SpoolPlace;
  private readonly files: SpoolFile[] = [];
  private reserved = 0;
  private isClosed = false;

  constructor(place: SpoolPlace = {}) {
    this.place = place;
  }

  /** Reserves memory for `added` bytes that make something `length` long. False if that belongs on disk. */
  reserve(added: number, length: number): boolean {
    if (this.isClosed || length > MAX_BUFFERED_BYTES || (length > MIN_SPOOLED_BYTES && memory.isSpent)) return false;
    memory.take(added);
    this.reserved += added;
    return true;
  }

  release(bytes: number): void {
    this.reserved -= bytes;
    memory.giveBack(bytes);
  }

  /** A new file that starts with these bytes. */
  openFile(start: Buffer): SpoolFile {
    if (this.isClosed) throw new Error('the spooler is closed');
    const file = new SpoolFile(this.place);
    this.files.push(file);
    file.append(start);
    return file;
  }

  /** The same bytes, in memory if there is room. */
  keep(bytes: Buffer): Buffer | SpoolFile {
    return this.reserve(bytes.length, bytes.length) ? bytes : this.openFile(bytes);
  }

  close(): void {
    this.isClosed = true;
    this.release(this.reserved);
    for (const file of this.files.splice(0)) file.close();
  }
}

/** Gathers bytes as they come: in memory while its spooler has room, and then on disk. With none, always in memory. */
export class Spool {
  private readonly spooler: Spooler | undefined;
  private store: ByteBuffer | SpoolFile = new ByteBuffer();

  constructor(spooler?: Spooler) {
    this.spooler = spooler;
  }

  get length(): number {
    return this.store.length;
  }

  /** Throws a SpoolError if the disk takes no more. */
  add(chunk: Buffer): void {
    const { spooler, store } = this;
    if (store instanceof SpoolFile) {
      store.append(chunk);
    } else if (!spooler || spooler.reserve(chunk.length, store.length + chunk.length)) {
      store.add(chunk);
    } else {
      this.store = spooler.openFile(store.all());
      spooler.release(store.length);
      this.store.append(chunk);
    }
  }

  bytes(): Buffer | SpoolFile {
    return this.store instanceof SpoolFile ? this.store : this.store.all();
  }
}
