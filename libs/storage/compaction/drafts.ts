// A compaction's files are written here first. They get their names when they are whole, and count only by its manifest.
import { randomBytes } from 'node:crypto';
import { type FileHandle, mkdir, open, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { CrawlFolder } from '../folder/index.ts';
import { generationName, type SizedFile } from '../page-log/compacted.ts';

const DIRECTORY = '.compacting';
const BUFFER_BYTES = 1 << 20;

export class Draft {
  readonly file: string;
  size = 0;
  private readonly folder: CrawlFolder;
  private readonly path: string;
  private handle: FileHandle | undefined;
  private parts: Buffer[] = [];
  private writtenBytes = 0;

  constructor(folder: CrawlFolder, file: string) {
    this.folder = folder;
    this.file = file;
    this.path = join(folder.pathOf(DIRECTORY), basename(file));
  }

  async append(content: string | Buffer): Promise<void> {
    const bytes = typeof content === 'string' ? Buffer.from(content) : content;
    this.parts.push(bytes);
    this.size += bytes.length;
    if (this.size - this.writtenBytes >= BUFFER_BYTES) await this.write();
  }

  /** Makes it durable under its name. An empty one is dropped. */
  async finish(): Promise<SizedFile | undefined> {
    if (this.size === 0) return undefined;
    await (await this.write()).sync();
    await this.close();
    await this.folder.adopt(this.path, this.file);
    return { file: this.file, size: this.size };
  }

  async close(): Promise<void> {
    await this.handle?.close();
    this.handle = undefined;
  }

  private async write(): Promise<FileHandle> {
    this.handle ??= await open(this.path, 'wx');
    await this.handle.writeFile(Buffer.concat(this.parts));
    this.parts = [];
    this.writtenBytes = this.size;
    return this.handle;
  }
}

/** Only the holder of the folder's compaction lock may have these. */
export class Drafts {
  /** In the name of each file. It is partly random, since another machine may be trying the same generation. */
  readonly stamp: string;
  private readonly folder: CrawlFolder;
  private readonly drafts: Draft[] = [];

  private constructor(folder: CrawlFolder, generation: number) {
    this.folder = folder;
    this.stamp = `${generationName(generation)}-${randomBytes(3).toString('hex')}`;
  }

  static async begin(folder: CrawlFolder, generation: number): Promise<Drafts> {
    const drafts = new Drafts(folder, generation);
    await drafts.close();
    // Not recursive: a deleted crawl's folder must not come back.
    await mkdir(folder.pathOf(DIRECTORY));
    return drafts;
  }

  create(file: string): Draft {
    const draft = new Draft(this.folder, file);
    this.drafts.push(draft);
    return draft;
  }

  /** For a compaction that has given up before its manifest was written. */
  async withdraw(): Promise<void> {
    await this.folder.removeFiles(this.drafts.map(({ file }) => file));
  }

  async close(): Promise<void> {
    for (const draft of this.drafts) await draft.close();
    await rm(this.folder.pathOf(DIRECTORY), { recursive: true, force: true });
  }
}
