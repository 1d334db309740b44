import { randomBytes } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { link, mkdir, open, readdir, readFile, rename, rm, stat, statfs } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { codeOf, messageOf, UserError } from '../errors/index.ts';

export const FOLDER_FORMAT = 1;
const MANIFEST = 'weft.json';

interface Manifest {
  readonly format: number;
  readonly id: string;
  readonly createdAt: string;
}

export interface StoredFile {
  /** Relative to the crawl's folder, with forward slashes. */
  readonly file: string;
  readonly size: number;
}

const isMissing = (error: unknown): boolean => codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';

const orIfMissing =
  <T>(fallback: T) =>
  (error: unknown): T => {
    if (isMissing(error)) return fallback;
    throw error;
  };

/** Makes a new name in a directory survive a power cut. */
export async function syncDirectory(path: string): Promise<void> {
  if (process.platform === 'win32') return;
  const handle = await open(path, 'r');
  await handle.sync().finally(() => handle.close());
}

type Content = string | Buffer | AsyncIterable<string>;

/** The file appears whole and durable, or not at all. */
async function publish(path: string, content: Content, move: typeof rename): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const draft = join(dirname(path), `.${basename(path)}.${randomBytes(4).toString('hex')}`);
  try {
    const handle = await open(draft, 'wx');
    try {
      const parts = typeof content === 'string' || Buffer.isBuffer(content) ? [content] : content;
      for await (const part of parts) await handle.writeFile(part);
      await handle.sync();
    } finally {
      await handle.close();
    }
    await move(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
  await syncDirectory(dirname(path));
}

/** Of two processes that race, the first wins. File systems with no hard links get a plain rename. */
const moveUnlessTaken: typeof rename = (from, to) =>
  link(from, to).catch((error: unknown) => (codeOf(error) === 'EEXIST' ? undefined : rename(from, to)));

/** The folder `DATA/NAME`, which holds all that a crawl has stored. */
export class CrawlFolder {
  readonly path: string;
  readonly name: string;
  /** Random, and also in Redis: it ties the two together. */
  readonly id: string;
  readonly createdAt: string;

  private constructor(path: string, { id, createdAt }: Manifest) {
    this.path = path;
    this.name = basename(path);
    this.id = id;
    this.createdAt = createdAt;
  }

  static async find(data: string, name: string): Promise<CrawlFolder | undefined> {
    const path = resolve(data, name);
    let manifest: Partial<Manifest> | undefined;
    try {
      manifest = JSON.parse(await readFile(join(path, MANIFEST), 'utf8'));
    } catch (error) {
      if (isMissing(error)) return undefined;
      throw new UserError(`Cannot read ${join(path, MANIFEST)}: ${messageOf(error)}`);
    }
    const { format, id, createdAt = '' } = manifest ?? {};
    if (typeof format === 'number' && format > FOLDER_FORMAT) {
      throw new UserError(`${path} has folder format ${format}, and this Weft knows ${FOLDER_FORMAT}. Upgrade Weft.`);
    }
    if (format === undefined || id === undefined) throw new UserError(`${join(path, MANIFEST)} is not Weft's.`);
    return new CrawlFolder(path, { format, id, createdAt });
  }

  /** Opens the crawl's folder, or makes it. A folder that holds something else is never taken over. */
  static async create(data: string, name: string): Promise<CrawlFolder> {
    const path = resolve(data, name);
    const present = await readdir(path).catch((): string[] => []);
    if (!present.includes(MANIFEST) && present.some((file) => !file.startsWith('.'))) {
      throw new UserError(`${path} holds files that are not a crawl. Choose another --name or --data.`);
    }
    const manifest = { format: FOLDER_FORMAT, id: randomBytes(8).toString('hex'), createdAt: new Date().toISOString() };
    try {
      if (!present.includes(MANIFEST)) {
        await publish(join(path, MANIFEST), `${JSON.stringify(manifest)}\n`, moveUnlessTaken);
      }
    } catch (error) {
      throw new UserError(`Cannot write to ${path} (${codeOf(error) ?? messageOf(error)}). Choose another --data.`);
    }
    return (await CrawlFolder.find(data, name)) ?? CrawlFolder.create(data, name);
  }

  pathOf(file: string): string {
    return join(this.path, file);
  }

  /** The files of one subfolder, in the order of their names. */
  async list(directory: string): Promise<StoredFile[]> {
    const names = await readdir(this.pathOf(directory)).catch(orIfMissing([]));
    const files: StoredFile[] = [];
    for (const name of names.filter((each) => !each.startsWith('.')).sort()) {
      const file = `${directory}/${name}`;
      const found = await stat(this.pathOf(file)).catch(orIfMissing(undefined));
      if (found) files.push({ file, size: found.size });
    }
    return files;
  }

  text(file: string): Promise<string | undefined> {
    return readFile(this.pathOf(file), 'utf8').catch(orIfMissing(undefined));
  }

  async slice(file: string, offset: number, length: number): Promise<Buffer> {
    const handle = await open(this.pathOf(file), 'r');
    const { buffer, bytesRead } = await handle
      .read(Buffer.allocUnsafe(length), 0, length, offset)
      .finally(() => handle.close());
    return buffer.subarray(0, bytesRead);
  }

  /** Whole lines in batches, each line with the offset just past it. A torn last line is left out. */
  async *lines(file: string, start = 0, end = Infinity): AsyncGenerator<{ text: string; end: number }[]> {
    if (start >= end) return;
    let rest: Buffer = Buffer.alloc(0);
    let offset = start;
    for await (const chunk of createReadStream(this.pathOf(file), { start, end: end - 1, highWaterMark: 1 << 18 })) {
      const bytes: Buffer = rest.length ? Buffer.concat([rest, chunk]) : chunk;
      const batch = [];
      let from = 0;
      for (let at = bytes.indexOf(10); at !== -1; at = bytes.indexOf(10, from)) {
        batch.push({ text: bytes.toString('utf8', from, at), end: offset + at + 1 });
        from = at + 1;
      }
      rest = bytes.subarray(from);
      offset += from;
      yield batch;
    }
  }

  put(file: string, content: Content): Promise<void> {
    return publish(this.pathOf(file), content, rename);
  }

  async has(file: string): Promise<boolean> {
    return (await stat(this.pathOf(file)).catch(orIfMissing(undefined))) !== undefined;
  }

  async disk(): Promise<{ free: number; total: number }> {
    const { bavail, blocks, bsize } = await statfs(this.path);
    return { free: bavail * bsize, total: blocks * bsize };
  }

  /** Moves the folder out of the way, whole, and says where to. */
  async setAside(): Promise<string> {
    const aside = join(dirname(this.path), '.replaced', `${this.name}-${this.id}`);
    await mkdir(dirname(aside), { recursive: true });
    await rename(this.path, aside);
    return aside;
  }

  /** The manifest goes last, so that a removal that was cut off can be repeated. */
  async remove(): Promise<void> {
    for (const name of await readdir(this.path).catch(orIfMissing([]))) {
      if (name !== MANIFEST) await rm(this.pathOf(name), { recursive: true, force: true, maxRetries: 5 });
    }
    await rm(this.path, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** The names of the crawls in a data folder. */
export async function listFolders(data: string): Promise<string[]> {
  const names = await readdir(data).catch(orIfMissing([]));
  const found = await Promise.all(names.map((name) => stat(join(data, name, MANIFEST)).catch(() => undefined)));
  return names.filter((_, index) => found[index]).sort();
}
