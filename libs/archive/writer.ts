import { type FileHandle, mkdir, open } from 'node:fs/promises';
import { basename } from 'node:path';
import { codeOf } from '../errors/index.ts';
import { type CrawlFolder, syncDirectory } from '../folder/index.ts';
import { warcinfoRecord } from '../warc/index.ts';
import { mendSegment } from './mend.ts';
import type { Capture, Stamp } from './record.ts';

const ROTATE_BYTES = 1_000_000_000;

export interface WriterSettings {
  /** Names the files. No two writers share it, so a file has one writer. */
  readonly writer: string;
  readonly compress: boolean;
  readonly software: string;
  readonly rotateBytes?: number;
}

class AppendFile {
  readonly file: string;
  readonly handle: FileHandle;
  size = 0;

  private constructor(file: string, handle: FileHandle) {
    this.file = file;
    this.handle = handle;
  }

  static async create(folder: CrawlFolder, directory: string, name: string): Promise<AppendFile> {
    // Not recursive: a deleted crawl's folder must not come back.
    await mkdir(folder.pathOf(directory)).catch((error: unknown) => {
      if (codeOf(error) !== 'EEXIST') throw error;
    });
    const file = `${directory}/${name}`;
    const handle = await open(folder.pathOf(file), 'ax');
    await Promise.all([syncDirectory(folder.pathOf(directory)), syncDirectory(folder.path)]);
    return new AppendFile(file, handle);
  }

  async append(parts: Buffer[]): Promise<void> {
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

interface Pending {
  readonly captures: readonly Capture[];
  readonly stamp: Stamp;
}

/** Appends to one WARC file and its page log. Batches that arrive during a sync share the next one. */
export class ArchiveWriter {
  private readonly folder: CrawlFolder;
  private readonly settings: WriterSettings;
  private segment: Segment | undefined;
  private segments = 0;
  private next: { readonly batches: Pending[]; readonly flushed: Promise<string> } | undefined;
  private idle: Promise<unknown> = Promise.resolve();

  constructor(folder: CrawlFolder, settings: WriterSettings) {
    this.folder = folder;
    this.settings = settings;
  }

  /** Resolves with the page log's name once the batch is durable. After a rejection the batch may be written again. */
  write(captures: readonly Capture[], stamp: Stamp): Promise<string> {
    if (!this.next) {
      const batches: Pending[] = [];
      const flushed = this.idle.then(() => {
        this.next = undefined;
        return this.flush(batches);
      });
      this.next = { batches, flushed };
      this.idle = flushed.catch(() => {});
    }
    this.next.batches.push({ captures, stamp });
    return this.next.flushed;
  }

  async close(): Promise<void> {
    await this.idle;
    await this.closeSegment();
  }

  private async flush(batches: readonly Pending[]): Promise<string> {
    const { compress, software, rotateBytes = ROTATE_BYTES } = this.settings;
    if (this.segment && this.segment.warc.size >= rotateBytes) await this.closeSegment();
    this.segment ??= await this.openSegment();
    const { warc, log } = this.segment;
    const info = { software, isPartOf: this.folder.name };
    const parts = warc.size === 0 ? [warcinfoRecord(basename(warc.file), info, compress)] : [];
    let offset = warc.size + (parts[0]?.length ?? 0);
    let lines = '';
    for (const { captures, stamp } of batches) {
      for (const { kind, key, record, records } of captures) {
        const line = { kind, key, ...stamp, ...record };
        if (records) {
          const { request, response } = records;
          line.warc = { file: warc.file, offset: offset + request.length, length: response.length };
          parts.push(request, response);
          offset += request.length + response.length;
        }
        lines += `${JSON.stringify(line)}\n`;
      }
    }
    try {
      // The WARC goes first, so that whoever reads a log line finds its record.
      await warc.append(parts);
      await log.append([Buffer.from(lines)]);
      await Promise.all([parts.length > 0 && warc.handle.datasync(), log.handle.datasync()]);
      return log.file;
    } catch (error) {
      await this.closeSegment().catch(() => {});
      await mendSegment(this.folder, warc.file, log.file).catch(() => {});
      throw error;
    }
  }

  private async openSegment(): Promise<Segment> {
    const { writer, compress } = this.settings;
    const name = `${writer}-${String(++this.segments).padStart(5, '0')}`;
    const warc = await AppendFile.create(this.folder, 'warc', `${name}.warc${compress ? '.gz' : ''}`);
    try {
      return { warc, log: await AppendFile.create(this.folder, 'log', `${name}.jsonl`) };
    } catch (error) {
      await warc.handle.close();
      await mendSegment(this.folder, warc.file, `log/${name}.jsonl`);
      throw error;
    }
  }

  private async closeSegment(): Promise<void> {
    const { segment } = this;
    this.segment = undefined;
    await Promise.all([segment?.warc.handle.close(), segment?.log.handle.close()]);
  }
}
