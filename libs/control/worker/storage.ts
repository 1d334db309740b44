import type { Logger } from 'pino';
import { checkSpoolRoom, MAX_BUFFERED_BYTES, type SpoolError, type SpoolPlace } from '../../base/bytes/index.ts';
import { codeOf, formatSize, messageOf, sleep, unlessAborted } from '../../base/index.ts';
import { type Settings, SOFTWARE } from '../../config/index.ts';
import type { LeaseHandle } from '../../pipeline/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';
import { ArchiveWriter, type Capture, type LeaseStamp, StoreError } from '../../storage/index.ts';

/** Left for the turns in hand, Redis and the index; on a small disk, a tenth of it. */
const RESERVE_BYTES = 200_000_000;
const RETRY_MS = 1000;
/** A session waits this long for its first word from the store. After that it starts, and says what it waits for. */
const FIRST_PROBE_MS = 3000;

/** A large body lies on disk as it came, as a WARC record, and at last in the archive. */
const roomFor = (bytes: number): number => Math.max(3 * bytes, MAX_BUFFERED_BYTES);

/** A worker's files. When they cannot be written, turns keep their pages and wait, and no new ones start. */
export class Storage {
  readonly spoolPlace: SpoolPlace;
  private readonly folder: CrawlFolder;
  private readonly writer: ArchiveWriter;
  private readonly log: Logger;
  private readonly grownLogs = new Set<string>();
  private diskTrouble: string | undefined;
  private writeTrouble: string | undefined;
  private spoolError: SpoolError | undefined;
  private waitingWrites = 0;
  private probing: Promise<unknown> | undefined;
  private isProbed = false;
  private loggedStoreTrouble: string | undefined;

  constructor(folder: CrawlFolder, writer: string, { compress }: Settings, log: Logger) {
    this.folder = folder;
    this.log = log;
    this.spoolPlace = { directory: folder.path, onError: (error) => this.noteSpoolError(error) };
    this.writer = new ArchiveWriter(folder, { writer, compress: compress === 'gzip', software: SOFTWARE });
  }

  /** What the disk or the store needs, as a sentence. */
  get trouble(): string | undefined {
    const writeTrouble = this.waitingWrites > 0 ? this.writeTrouble : undefined;
    return this.diskTrouble ?? this.spoolTrouble ?? this.storeTrouble ?? writeTrouble;
  }

  private get spoolTrouble(): string | undefined {
    if (!this.spoolError) return undefined;
    const { directory, message, bytes } = this.spoolError;
    const room = formatSize(roomFor(bytes));
    return `Cannot keep a download in ${directory} (${message}). The crawl waits until it can write ${room} there.`;
  }

  /** The URL has gone back to its queue, untried. */
  private noteSpoolError(error: SpoolError): void {
    if (this.spoolError) return;
    this.spoolError = error;
    this.log.warn(this.spoolTrouble);
  }

  private checkSpool(): void {
    if (!this.spoolError) return;
    try {
      checkSpoolRoom(this.spoolError.directory, roomFor(this.spoolError.bytes));
      this.spoolError = undefined;
    } catch {
      // The next heartbeat looks again.
    }
  }

  private get storeTrouble(): string | undefined {
    const { s3 } = this.folder;
    if (s3?.trouble) return `${s3.trouble} The crawl waits for it, and nothing is lost.`;
    return s3 && !this.isProbed ? `The store of ${s3.url} has not answered yet.` : undefined;
  }

  /** No turn starts until the store has shown that it holds this crawl and takes writes. A first refusal is thrown. */
  private async checkStore(): Promise<void> {
    const { s3 } = this.folder;
    if (!s3) return;
    if (!this.isProbed && !this.probing) {
      const error = await unlessAborted(AbortSignal.timeout(FIRST_PROBE_MS), this.probe());
      if (error instanceof StoreError && !error.isAway) throw error;
    } else if (s3.trouble && !this.probing) void this.probe();
    if (s3.trouble !== this.loggedStoreTrouble) {
      if (s3.trouble) this.log.warn(this.storeTrouble);
      else this.log.info('The store is back.');
    }
    this.loggedStoreTrouble = s3.trouble;
  }

  /** Resolves with the error, if there is one. */
  private probe(): Promise<unknown> {
    this.probing = Promise.resolve(this.folder.s3?.probe())
      .catch((error: unknown) => error)
      .finally(() => {
        this.probing = undefined;
        this.isProbed = true;
      });
    return this.probing;
  }

  async checkDisk(): Promise<void> {
    await this.checkStore();
    this.checkSpool();
    // With a store, the disk matters only where the index or a private Redis is.
    if (this.folder.store && !(await this.folder.has('.'))) return;
    const { free, total } = await this.folder.disk();
    const needed = Math.min(RESERVE_BYTES, total / 10);
    if (free >= needed && this.diskTrouble) this.log.info('The disk has room again.');
    const trouble = `The disk of ${this.folder.path} is nearly full. The crawl waits until ${formatSize(needed)} are free.`;
    if (free < needed && !this.diskTrouble) this.log.warn(trouble);
    this.diskTrouble = free < needed ? trouble : undefined;
  }

  /** Returns once the batch is durable, or the lease is lost. */
  readonly store = async (captures: readonly Capture[], stamp: LeaseStamp, handle: LeaseHandle): Promise<void> => {
    while (handle.isValid()) {
      try {
        this.grownLogs.add(await this.writer.write(captures, stamp));
        this.writeTrouble = undefined;
        return;
      } catch (error) {
        if (error instanceof StoreError) {
          await sleep(RETRY_MS, handle.lost);
          continue;
        }
        const cause = codeOf(error) === 'ENOSPC' ? 'the disk is full' : (codeOf(error) ?? messageOf(error));
        const trouble = `Cannot write to ${this.folder.path} (${cause}). The crawl waits until it can.`;
        if (trouble !== this.writeTrouble) this.log.warn(trouble);
        this.writeTrouble = trouble;
        this.waitingWrites++;
        await sleep(RETRY_MS, handle.lost);
        this.waitingWrites--;
      }
    }
  };

  /** The page logs that have grown since the last call. */
  takeGrown(): string[] {
    const files = [...this.grownLogs];
    this.grownLogs.clear();
    return files;
  }

  close(): Promise<void> {
    return this.writer.close();
  }
}
