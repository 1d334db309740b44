import { randomBytes } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, open, readdir, readFile, rename, rm, stat, statfs } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { codeOf, messageOf, UserError } from '../../base/index.ts';
import { MANIFEST, manifestAt, S3Prefix } from '../store/index.ts';
import { type FileContent, isMissing, moveUnlessTaken, orIfMissing, syncDirectory, writeAtomically } from './disk.ts';
import { FOLDER_FORMAT, inLatestFormat, type Manifest, manifestText, newManifest, parseManifest } from './manifest.ts';

/** What a store holds, if the crawl has one. The index, the locks and a private Redis are always local. */
const IN_STORE =
  /^(warc|log|compacted|void|waiting|spill|seeds|crawl\.yaml|baseline\.json|ended\.json|opensearch\.json)(\/|$)/;

const NEWLINE = 0x0a;

export interface StoredFile {
  /** Relative to the crawl's folder, with forward slashes. */
  readonly file: string;
  readonly size: number;
  readonly modifiedAt: number;
}

/** The folder `DATA/NAME`: all that a crawl has stored is read and written through it, here or in its store. */
export class CrawlFolder {
  readonly path: string;
  readonly name: string;
  /** Random, and also in Redis: it ties the two together. */
  readonly id: string;
  readonly createdAt: string;
  /** `s3://BUCKET/PREFIX/NAME`. */
  readonly store: string | undefined;
  readonly s3: S3Prefix | undefined;
  private readonly manifest: Manifest;

  private constructor(path: string, manifest: Manifest) {
    this.path = path;
    this.name = basename(path);
    this.id = manifest.id;
    this.createdAt = manifest.createdAt;
    this.store = manifest.store;
    this.s3 = manifest.store ? new S3Prefix(manifest.store, manifest.id) : undefined;
    this.manifest = manifest;
  }

  /** The folder on this machine, or else the crawl of that name in `store`. It writes nothing. */
  static async find(data: string, name: string, store?: string): Promise<CrawlFolder | undefined> {
    const path = resolve(data, name);
    const file = join(path, MANIFEST);
    const local = await readFile(file, 'utf8').catch((error: unknown) => {
      if (!isMissing(error)) throw new UserError(`Cannot read ${file}: ${messageOf(error)}`);
    });
    if (local !== undefined) return new CrawlFolder(path, parseManifest(local, path, file));
    const home = `${store}/${name}`;
    const stored = store && (await manifestAt(home));
    if (!stored) return undefined;
    return new CrawlFolder(path, { ...parseManifest(stored, home, `${home}/${MANIFEST}`), store: home });
  }

  /** A crawl that is known to be in a store, whether or not this machine has a folder for it. */
  static inStore(data: string, { name, id }: { name: string; id: string }, store: string): CrawlFolder {
    return new CrawlFolder(resolve(data, name), { format: FOLDER_FORMAT, id, createdAt: '', store });
  }

  static async checkVacant(store: string, name: string): Promise<void> {
    if (!(await manifestAt(`${store}/${name}`))) return;
    throw new UserError(`${store} holds another crawl named ${name}. Choose another --name or --store.`);
  }

  /** Opens the crawl's folder, or makes it. A folder that holds something else is never taken over. */
  static async create(data: string, name: string, store?: string): Promise<CrawlFolder> {
    const found = await CrawlFolder.find(data, name);
    if (found) return found;
    const manifest = newManifest();
    const home = store && `${store}/${name}`;
    const folder = new CrawlFolder(resolve(data, name), { ...manifest, store: home });
    if (store) await CrawlFolder.checkVacant(store, name);
    // The store's copy names no store, so that the objects are a crawl's folder wherever they are copied to.
    await folder.s3?.claimName(manifestText(manifest));
    try {
      await folder.writeManifest();
    } catch (error) {
      await folder.s3?.remove();
      throw error;
    }
    return CrawlFolder.create(data, name, store);
  }

  /** Gives a crawl in a store a folder on this machine. One that was left by an earlier crawl there is set aside. */
  async keepHere(): Promise<void> {
    if (!this.store) return;
    const here = await CrawlFolder.find(dirname(this.path), this.name);
    if (here?.id === this.id) return;
    if (here && (here.store !== this.store || (await here.has('redis')))) {
      throw new UserError(`${this.path} holds another crawl of the same name. Choose another --data.`);
    }
    await here?.setAside();
    await this.writeManifest();
  }

  private async writeManifest(): Promise<void> {
    const present = await readdir(this.path).catch((): string[] => []);
    if (present.includes(MANIFEST)) return;
    if (present.some((file) => !file.startsWith('.'))) {
      throw new UserError(`${this.path} holds files that are not a crawl. Choose another --name or --data.`);
    }
    await writeAtomically(this.pathOf(MANIFEST), manifestText(this.manifest), moveUnlessTaken).catch(
      (error: unknown) => {
        throw new UserError(
          `Cannot write to ${this.path} (${codeOf(error) ?? messageOf(error)}). Choose another --data.`,
        );
      },
    );
  }

  /** `s3://BUCKET/PREFIX`, as --store gave it. */
  get storeRoot(): string | undefined {
    return this.store?.slice(0, this.store.lastIndexOf('/'));
  }

  private storeOf(file: string): S3Prefix | undefined {
    return this.s3 && IN_STORE.test(file) ? this.s3 : undefined;
  }

  pathOf(file: string): string {
    return join(this.path, file);
  }

  /** The files of one subfolder, in the order of their names. */
  async list(directory: string): Promise<StoredFile[]> {
    const s3 = this.storeOf(directory);
    if (s3) return s3.list(directory);
    const names = await readdir(this.pathOf(directory)).catch(orIfMissing([]));
    const files: StoredFile[] = [];
    for (const name of names.filter((each) => !each.startsWith('.')).sort()) {
      const file = `${directory}/${name}`;
      const found = await stat(this.pathOf(file)).catch(orIfMissing(undefined));
      if (found) files.push({ file, size: found.size, modifiedAt: found.mtimeMs });
    }
    return files;
  }

  text(file: string): Promise<string | undefined> {
    return this.storeOf(file)?.text(file) ?? readFile(this.pathOf(file), 'utf8').catch(orIfMissing(undefined));
  }

  async slice(file: string, offset: number, length: number): Promise<Buffer> {
    const s3 = this.storeOf(file);
    if (s3) {
      const parts: Buffer[] = [];
      for await (const part of s3.read(file, offset, offset + length)) parts.push(part);
      return Buffer.concat(parts);
    }
    const handle = await open(this.pathOf(file), 'r');
    const { buffer, bytesRead } = await handle
      .read(Buffer.allocUnsafe(length), 0, length, offset)
      .finally(() => handle.close());
    return buffer.subarray(0, bytesRead);
  }

  /** The bytes from `start` up to `end`, a piece at a time. */
  chunks(file: string, start: number, end: number): AsyncIterable<Buffer> {
    return (
      this.storeOf(file)?.read(file, start, end) ??
      createReadStream(this.pathOf(file), { start, end: end - 1, highWaterMark: 1 << 18 })
    );
  }

  /** Whole lines in batches, each line with the offset just past it. A torn last line is left out. */
  async *lines(file: string, start = 0, end = Infinity): AsyncGenerator<{ text: string; end: number }[]> {
    if (start >= end) return;
    let rest: Buffer[] = [];
    let offset = start;
    for await (const chunk of this.chunks(file, start, end)) {
      rest.push(chunk);
      if (!chunk.includes(NEWLINE)) continue;
      const bytes = Buffer.concat(rest);
      const batch = [];
      let from = 0;
      for (let at = bytes.indexOf(NEWLINE); at !== -1; at = bytes.indexOf(NEWLINE, from)) {
        batch.push({ text: bytes.toString('utf8', from, at), end: offset + at + 1 });
        from = at + 1;
      }
      rest = [bytes.subarray(from)];
      offset += from;
      yield batch;
    }
  }

  /** The file appears whole and durable, or not at all. */
  async put(file: string, content: string | Buffer): Promise<void> {
    const s3 = this.storeOf(file);
    await s3?.put(file, content);
    // A store's top-level files, such as the options, also get a copy here for the user to read.
    const isKeptHere = !s3 || (!file.includes('/') && (await this.has(MANIFEST)));
    if (isKeptHere) await writeAtomically(this.pathOf(file), content, rename);
  }

  /** Stores content of any length, under a name that is chosen once it has all been read. With no name it is dropped. */
  async putAs(content: FileContent, name: () => Promise<string | undefined>): Promise<void> {
    await this.keepHere();
    const draft = this.pathOf(`.draft-${randomBytes(4).toString('hex')}`);
    try {
      await writeAtomically(draft, content, rename);
      const file = await name();
      if (file) await this.adopt(draft, file);
    } finally {
      await rm(draft, { force: true });
    }
  }

  /** A file that is not there is passed over. */
  async removeFiles(files: readonly string[]): Promise<void> {
    await this.s3?.removeFiles(files.filter((file) => this.storeOf(file)));
    for (const file of files) await rm(this.pathOf(file), { force: true });
  }

  /** Moves a synced file on this folder's disk to its place, here or in the store. */
  async adopt(draft: string, file: string): Promise<void> {
    const s3 = this.storeOf(file);
    if (s3) {
      await s3.upload(file, { length: (await stat(draft)).size, chunks: () => createReadStream(draft) });
      return rm(draft);
    }
    await mkdir(dirname(this.pathOf(file)), { recursive: true });
    await rename(draft, this.pathOf(file));
    await Promise.all([syncDirectory(dirname(this.pathOf(file))), syncDirectory(this.path)]);
  }

  /** As `put` into a subfolder, but a file that is there stays as it is. */
  putUnlessTaken(file: string, content: string): Promise<void> {
    return (
      this.storeOf(file)?.putUnlessTaken(file, content) ?? writeAtomically(this.pathOf(file), content, moveUnlessTaken)
    );
  }

  async raiseFormat(): Promise<void> {
    await this.s3?.rewriteManifests(inLatestFormat);
    const text = await this.text(MANIFEST);
    if (text && text !== inLatestFormat(text))
      await writeAtomically(this.pathOf(MANIFEST), inLatestFormat(text), rename);
  }

  /** The same crawl, for a reader whose damage and listings are its own. */
  reopen(): CrawlFolder {
    return new CrawlFolder(this.path, this.manifest);
  }

  /** Whether this machine has such a file or subfolder. */
  async has(file: string): Promise<boolean> {
    return (await stat(this.pathOf(file)).catch(orIfMissing(undefined))) !== undefined;
  }

  async disk(): Promise<{ free: number; total: number }> {
    const { bavail, blocks, bsize } = await statfs(this.path);
    return { free: bavail * bsize, total: blocks * bsize };
  }

  /** Moves the folder out of the way, whole, and says where to. It still leads to its objects in a store. */
  async setAside(): Promise<string> {
    const aside = join(dirname(this.path), '.replaced', `${this.name}-${this.id}`);
    await mkdir(dirname(aside), { recursive: true });
    await rename(this.path, aside);
    return aside;
  }

  /** The manifest goes last, so that a removal that was cut off can be repeated. */
  async remove(): Promise<void> {
    await this.s3?.remove();
    await this.removeHere();
  }

  /** Leaves the objects in a store. */
  async removeHere(): Promise<void> {
    for (const name of await readdir(this.path).catch(orIfMissing([]))) {
      if (name !== MANIFEST) await rm(this.pathOf(name), { recursive: true, force: true, maxRetries: 5 });
    }
    await rm(this.path, { recursive: true, force: true, maxRetries: 5 });
  }
}
