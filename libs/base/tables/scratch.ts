// Each call here moves a little to or from the page cache, which costs less than handing it to a thread would.
import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { codeOf, messageOf, UserError } from '../errors.ts';

const PAGE_BYTES = 64 * 1024;
const MEMORY_BYTES = 8 * 1024 * 1024;

const abandonedFiles = new FinalizationRegistry<number>(closeSync);

/** A file with no name, so that it cannot outlive its process. Undefined where none can be made. */
function openNameless(): number | undefined {
  const path = join(tmpdir(), `.weft-scratch-${randomUUID()}`);
  try {
    const descriptor = openSync(path, 'wx+', 0o600);
    unlinkSync(path);
    return descriptor;
  } catch {
    return undefined;
  }
}

/** Bytes to write and read back at any offset. The first few megabytes are in memory, and the rest in a file. */
export class Scratch {
  private readonly pages: Buffer[] = [];
  private memoryBytes = MEMORY_BYTES;
  private descriptor: number | undefined;

  /** Fills `bytes` with what was written there. */
  read(offset: number, bytes: Buffer): void {
    for (let done = 0; done < bytes.length; ) {
      const at = offset + done;
      const file = this.fileAt(at);
      if (file !== undefined) return void readSync(file, bytes, done, bytes.length - done, at - this.memoryBytes);
      done += this.pageAt(at).copy(bytes, done, at % PAGE_BYTES);
    }
  }

  write(offset: number, bytes: Buffer): void {
    try {
      for (let done = 0; done < bytes.length; ) {
        const at = offset + done;
        const file = this.fileAt(at);
        if (file === undefined) done += bytes.copy(this.pageAt(at), at % PAGE_BYTES, done);
        else done += writeSync(file, bytes, done, bytes.length - done, at - this.memoryBytes);
      }
    } catch (error) {
      const cause = codeOf(error) ?? messageOf(error);
      throw new UserError(`Cannot write a temporary file in ${tmpdir()} (${cause}). Make room there, or set TMPDIR.`);
    }
  }

  /** Without this call, the file goes when the object is collected. */
  close(): void {
    abandonedFiles.unregister(this);
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private pageAt(offset: number): Buffer {
    const number = Math.floor(offset / PAGE_BYTES);
    this.pages[number] ??= Buffer.alloc(PAGE_BYTES);
    return this.pages[number];
  }

  /** On a machine with no temporary directory to write to, everything stays in memory. */
  private fileAt(offset: number): number | undefined {
    if (offset < this.memoryBytes) return undefined;
    if (this.descriptor === undefined) {
      this.descriptor = openNameless();
      if (this.descriptor === undefined) this.memoryBytes = Infinity;
      else abandonedFiles.register(this, this.descriptor, this);
    }
    return this.descriptor;
  }
}
