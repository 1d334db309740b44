// Each call here moves one chunk to or from the page cache, which costs less than handing it to a thread would.
import { randomUUID } from 'node:crypto';
import { closeSync, existsSync, openSync, readSync, statfsSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextRound } from 'node:timers/promises';
import { codeOf, messageOf } from '../errors.ts';
import type { ByteSource } from './bytes.ts';

const CHUNK_BYTES = 256 * 1024;

export interface SpoolPlace {
  /** The system's temporary directory stands in if there is no such directory. */
  readonly directory?: string;
  onError?(error: SpoolError): void;
}

/** The disk takes no more. This says nothing of the bytes, or of where they came from. */
export class SpoolError extends Error {
  readonly directory: string;
  /** How long the file was to become. */
  readonly bytes: number;

  constructor(directory: string, bytes: number, cause: unknown) {
    super(codeOf(cause) === 'ENOSPC' ? 'the disk is full' : (codeOf(cause) ?? messageOf(cause)));
    this.directory = directory;
    this.bytes = bytes;
  }
}

/** A file with no name, so that it cannot outlive its process. */
export class SpoolFile implements ByteSource {
  length = 0;
  private readonly place: SpoolPlace;
  private readonly directory: string;
  private descriptor: number | undefined;

  constructor(place: SpoolPlace) {
    this.place = place;
    this.directory = place.directory && existsSync(place.directory) ? place.directory : tmpdir();
    const path = join(this.directory, `.weft-spool-${randomUUID()}`);
    try {
      this.descriptor = openSync(path, 'wx+', 0o600);
      unlinkSync(path);
    } catch (error) {
      this.fail(error);
    }
  }

  append(chunk: Buffer): void {
    const descriptor = this.opened();
    this.length += chunk.length;
    try {
      writeFileSync(descriptor, chunk);
    } catch (error) {
      this.fail(error);
    }
  }

  read(start = 0, end = this.length): Buffer {
    const buffer = Buffer.allocUnsafe(Math.min(end, this.length) - start);
    return buffer.subarray(0, readSync(this.opened(), buffer, 0, buffer.length, start));
  }

  async *chunks(): AsyncGenerator<Buffer> {
    for (let at = 0; at < this.length; at += CHUNK_BYTES) {
      if (at > 0) await nextRound();
      yield this.read(at, at + CHUNK_BYTES);
    }
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private opened(): number {
    if (this.descriptor === undefined) throw new Error('the body is no longer kept, as its page is done');
    return this.descriptor;
  }

  private fail(cause: unknown): never {
    this.close();
    const error = new SpoolError(this.directory, this.length, cause);
    this.place.onError?.(error);
    throw error;
  }
}

/** Throws a SpoolError unless a file of that length could be spooled there now. */
export function checkSpoolRoom(directory: string, bytes: number): void {
  new SpoolFile({ directory }).close();
  const { bavail, bsize } = statfsSync(directory);
  if (bavail * bsize < bytes) throw new SpoolError(directory, bytes, new Error('the disk is full'));
}
