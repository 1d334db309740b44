import { randomBytes } from 'node:crypto';
import type { ByteSource } from '../../base/bytes/index.ts';
import { messageOf } from '../../base/index.ts';
import { Bucket, type StoredObject } from './bucket.ts';
import { StoreError } from './errors.ts';
import { LogListing } from './log-listing.ts';
import { isSlowedDown } from './slow-down.ts';

export const MANIFEST = 'weft.json';
const READ_AHEAD = 6;
/** A service that has just started can take this long to make room for its first objects. */
const FIRST_WRITE_MS = 60_000;

/** A WARC file and its page log differ in their folder and their ending. */
export const logOf = (file: string): string => file.replace(/^warc\/(.*)\.warc(\.gz)?$/, 'log/$1.jsonl');

/** The object of `log`'s flush that is of the same kind as `file`: the log itself, or its WARC. */
function counterpartOf(file: string, log: string): string {
  const warcEnding = /\.warc(\.gz)?$/.exec(file)?.[0];
  return warcEnding ? log.replace(/^log(.*)\.jsonl$/, `warc$1${warcEnding}`) : log;
}

/**
 * One crawl's objects, under `HOME/ID`. With the id in every key, a late write from an earlier crawl of the name cannot
 * get in, and a removal cannot reach another's. `HOME/weft.json` says which crawl has the name now.
 */
export class S3Prefix {
  readonly url: string;
  /** Why the last write failed, until one works. */
  private writeFailure: string | undefined;
  /** Its own, since services limit the writes to one key. */
  private readonly probeFile = `.${randomBytes(6).toString('hex')}.probe`;
  /** `PREFIX/NAME`, which every crawl of that name shares. */
  private readonly home: Bucket;
  private readonly bucket: Bucket;
  private readonly id: string;
  private logs: LogListing;
  /** For each folder, the object that a reader who goes in order would open next. */
  private readonly expected = new Map<string, string | undefined>();

  constructor(home: string, id: string) {
    this.home = new Bucket(home);
    this.id = id;
    this.url = `${home}/${id}`;
    this.bucket = new Bucket(this.url);
    this.logs = new LogListing(this.bucket, 'log/');
  }

  /** Why the store takes no writes just now. */
  get trouble(): string | undefined {
    const { name } = this.bucket;
    return isSlowedDown(name) ? new StoreError(name, 'SlowDown').message : this.writeFailure;
  }

  /** Stores the manifest, and gives this crawl the name. */
  async claimName(manifest: string): Promise<void> {
    for (const bucket of [this.bucket, this.home]) await bucket.put(MANIFEST, manifest, FIRST_WRITE_MS);
  }

  /** Throws unless the store that this process reaches is the one that holds the crawl. */
  async check(): Promise<void> {
    if (await this.bucket.text(MANIFEST)) return;
    const fix = 'It was deleted, or AWS_ENDPOINT_URL names another service than it was written to';
    throw new StoreError(this.bucket.name, `${this.url} holds no crawl`, fix);
  }

  /** As `check`, and that it may be written to. */
  probe(): Promise<void> {
    return this.trackWrite(this.check().then(() => this.bucket.put(this.probeFile, 'A worker can write here.\n')));
  }

  put(file: string, content: string | Buffer): Promise<void> {
    return this.trackWrite(this.bucket.put(file, content));
  }

  putUnlessTaken(file: string, content: string): Promise<void> {
    return this.trackWrite(this.bucket.putUnlessTaken(file, content));
  }

  /** The name's manifest is left alone if another crawl has the name by now. */
  async rewriteManifests(rewrite: (text: string) => string): Promise<void> {
    for (const bucket of [this.bucket, this.home]) {
      const text = await bucket.text(MANIFEST);
      if (text?.includes(`"${this.id}"`) && rewrite(text) !== text) await bucket.put(MANIFEST, rewrite(text));
    }
  }

  /** Replaces what is known of the page logs. `known` must leave out none that a writer put before one of them. */
  resetLogListing(known: readonly StoredObject[] = []): void {
    this.logs = new LogListing(this.bucket, 'log/', known);
  }

  upload(file: string, source: ByteSource): Promise<void> {
    return this.trackWrite(this.bucket.upload(file, source));
  }

  text(file: string): Promise<string | undefined> {
    return this.bucket.text(file);
  }

  async list(directory: string): Promise<StoredObject[]> {
    if (directory === 'log') return this.logs.list();
    const objects: StoredObject[] = [];
    for await (const page of this.bucket.pages(`${directory}/`)) objects.push(...page.objects);
    return objects;
  }

  /** The bytes from `start` up to `end`, of an object that never changes. */
  async *read(file: string, start: number, end: number): AsyncGenerator<Buffer> {
    const { BLOCK_BYTES, readBlock } = await import('./blocks.ts');
    for (const next of this.readAheadOf(file)) void readBlock(this.bucket, next, 0);
    for (let index = Math.floor(start / BLOCK_BYTES); index * BLOCK_BYTES < end; index++) {
      const block = await readBlock(this.bucket, file, index);
      const at = index * BLOCK_BYTES;
      const isLast = block.length < BLOCK_BYTES;
      if (!isLast) void readBlock(this.bucket, file, index + 1);
      yield block.subarray(Math.max(0, start - at), end - at);
      if (isLast) return;
    }
  }

  /** Just these bytes, for a reader that will not want their neighbours. */
  async range(file: string, offset: number, length: number): Promise<Buffer> {
    const bytes = await this.bucket.range(file, offset, length);
    if (bytes) return bytes;
    throw Object.assign(new Error(`${this.url}/${file} is missing`), { code: 'ENOENT' });
  }

  removeFiles(files: readonly string[]): Promise<void> {
    return this.bucket.remove(files);
  }

  /** Gives up the name, unless another crawl has it by now. The objects stay. */
  async releaseName(): Promise<void> {
    if ((await this.home.text(MANIFEST))?.includes(`"${this.id}"`)) await this.home.remove([MANIFEST]);
  }

  /** The manifests go last, so that a removal that was cut off can be repeated. */
  async remove(): Promise<void> {
    for await (const { objects } of this.bucket.pages('')) {
      await this.bucket.remove(objects.map(({ file }) => file).filter((file) => file !== MANIFEST));
    }
    await this.bucket.remove([MANIFEST]);
    await this.releaseName();
  }

  /** What to fetch early, so that a reader of many small objects does not wait for each in turn. */
  private readAheadOf(file: string): string[] {
    const [directory = ''] = file.split('/');
    const next = this.logs.following(logOf(file), READ_AHEAD).map((log) => counterpartOf(file, log.file));
    const isInOrder = this.expected.get(directory) === file;
    this.expected.set(directory, next[0]);
    return isInOrder ? next : [];
  }

  private async trackWrite(write: Promise<void>): Promise<void> {
    try {
      await write;
      this.writeFailure = undefined;
    } catch (error) {
      this.writeFailure = messageOf(error);
      throw error;
    }
  }
}

/** The manifest of the crawl that has this name in a store. */
export const manifestAt = (home: string): Promise<string | undefined> => new Bucket(home).text(MANIFEST);

/** The names of the crawls in a store. */
export async function listStore(store: string): Promise<string[]> {
  const names: string[] = [];
  for await (const { folders } of new Bucket(store).pages('', { shallow: true })) {
    for (const folder of folders) {
      const name = folder.slice(0, -1);
      if (await manifestAt(`${store}/${name}`)) names.push(name);
    }
  }
  return names;
}
