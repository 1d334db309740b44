import { type FileHandle, mkdir, open } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Bytes } from '../../base/bytes/index.ts';
import { codeOf } from '../../base/index.ts';
import { type CrawlFolder, syncDirectory } from '../folder/index.ts';
import { readCompaction } from '../page-log/compacted.ts';
import { LOG_ROTATE_BYTES, mendSegment } from './mend.ts';
import { layOut, type Sink, type TurnCaptures, type WriterSettings, warcFileOf } from './segment.ts';

const ROTATE_BYTES = 1_000_000_000;
const COMPACTION_CHECK_MS = 200;

class AppendFile {
  readonly file: string;
  readonly handle: FileHandle;
  size = 0;

  private constructor(file: string, handle: FileHandle) {
    this.file = file;
    this.handle = handle;
  }

  static async create(folder: CrawlFolder, file: string): Promise<AppendFile> {
    const directory = dirname(file);
    // Not recursive: a deleted crawl's folder must not come back.
    await mkdir(folder.pathOf(directory)).catch((error: unknown) => {
      if (codeOf(error) !== 'EEXIST') throw error;
    });
    const handle = await open(folder.pathOf(file), 'ax');
    await Promise.all([syncDirectory(folder.pathOf(directory)), syncDirectory(folder.path)]);
    return new AppendFile(file, handle);
  }

  /** Parts in memory go out together, and the others a chunk at a time. */
  async append(parts: readonly Bytes[]): Promise<void> {
    const run: Buffer[] = [];
    for (const part of parts) {
      if (Buffer.isBuffer(part)) run.push(part);
      else for await (const chunk of part.chunks()) await this.write([...run.splice(0), chunk]);
    }
    await this.write(run);
  }

  private async write(parts: Buffer[]): Promise<void> {
    const length = parts.reduce((sum, part) => sum + part.length, 0);
    const written = length && (await this.handle.writev(parts)).bytesWritten;
    // A short write means a full disk; writing the rest either works or names the error.
    if (written < length) await this.handle.appendFile(Buffer.concat(parts).subarray(written));
    this.size += length;
  }
}

interface Segment {
  readonly warc: AppendFile;
  readonly log: AppendFile;
}

/** Appends each flush to one WARC file and its page log. */
export class FileSink implements Sink {
  private readonly folder: CrawlFolder;
  private readonly settings: WriterSettings;
  private segment: Segment | undefined;
  private segments = 0;
  private checkAt = 0;

  constructor(folder: CrawlFolder, settings: WriterSettings) {
    this.folder = folder;
    this.settings = settings;
  }

  async flush(batches: readonly TurnCaptures[]): Promise<string> {
    if (this.segment && (this.isFull(this.segment) || (await this.isWantedClosed(this.segment)))) await this.close();
    this.segment ??= await this.openSegment();
    const { warc, log } = this.segment;
    const { parts, lines } = layOut(batches, warc, this.settings, this.folder.name);
    try {
      // The WARC goes first, so that whoever reads a log line finds its record.
      await warc.append(parts);
      await log.append([Buffer.from(lines)]);
      await Promise.all([parts.length > 0 && warc.handle.datasync(), log.handle.datasync()]);
      return log.file;
    } catch (error) {
      await this.close().catch(() => {});
      await mendSegment(this.folder, warc.file, log.file).catch(() => {});
      throw error;
    }
  }

  private isFull({ warc, log }: Segment): boolean {
    const { rotateBytes = ROTATE_BYTES } = this.settings;
    return warc.size >= rotateBytes || log.size >= Math.min(rotateBytes, LOG_ROTATE_BYTES);
  }

  /** A compaction frees only files that are closed, and removes the log of a writer that it does not know to be alive. */
  private async isWantedClosed({ log }: Segment): Promise<boolean> {
    if (performance.now() < this.checkAt) return false;
    this.checkAt = performance.now() + COMPACTION_CHECK_MS;
    const { generation, absorbed, retiredLogs, hasRetention } = await readCompaction(this.folder);
    if (generation === 0) return false;
    return log.file in retiredLogs || (hasRetention && log.file in absorbed) || !(await this.folder.has(log.file));
  }

  private async openSegment(): Promise<Segment> {
    const { writer } = this.settings;
    const name = `${writer}-${String(++this.segments).padStart(5, '0')}`;
    const warc = await AppendFile.create(this.folder, warcFileOf(name, this.settings));
    try {
      return { warc, log: await AppendFile.create(this.folder, `log/${name}.jsonl`) };
    } catch (error) {
      await warc.handle.close();
      await mendSegment(this.folder, warc.file, `log/${name}.jsonl`);
      throw error;
    }
  }

  async close(): Promise<void> {
    const { segment } = this;
    this.segment = undefined;
    await Promise.all([segment?.warc.handle.close(), segment?.log.handle.close()]);
  }
}
