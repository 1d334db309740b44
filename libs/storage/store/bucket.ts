import { Readable } from 'node:stream';
import type { ListObjectsV2CommandInput, S3 } from '@aws-sdk/client-s3';
import { type ByteSource, inMemory } from '../../base/bytes/index.ts';
import { unlessAborted } from '../../base/index.ts';
import { storeAccess } from './access.ts';
import { CHECK_ENDPOINT, causeOf, explain, noCredentials, SILENCE_MS, StoreError, statusOf } from './errors.ts';

const PART_BYTES = 8 * 1024 * 1024;
const PARTS_AT_ONCE = 2;
const MAX_PARTS = 10_000;
const REMOVALS_AT_ONCE = 32;
const NOT_IMPLEMENTED = 501;
const TAKEN_STATUSES = [409, 412];
export const MAX_KEYS = 1000;

export interface StoredObject {
  /** Relative to the bucket's prefix. */
  readonly file: string;
  readonly size: number;
  readonly modifiedAt: number;
}

export interface ListingPage {
  readonly objects: readonly StoredObject[];
  readonly folders: readonly string[];
  readonly hasMore: boolean;
  readonly nextToken: string | undefined;
}

type ListingQuery = Partial<ListObjectsV2CommandInput>;

const ifNoSuchKey = (error: unknown): undefined => {
  if (causeOf(error) === 'NoSuchKey') return undefined;
  throw error;
};

/** Whether the variables, a profile or a role give this process credentials. */
export async function hasStoreCredentials(): Promise<boolean> {
  const access = storeAccess();
  if (access.keys) return true;
  const { clientFor } = await import('./client.ts');
  try {
    await clientFor(access).config.credentials();
    return true;
  } catch {
    return false;
  }
}

/** The objects under `s3://BUCKET/PREFIX`. Every failure is a StoreError. */
export class Bucket {
  readonly url: string;
  readonly name: string;
  private readonly prefix: string;

  constructor(url: string) {
    const [name = '', ...path] = url.slice('s3://'.length).split('/');
    this.url = url;
    this.name = name;
    this.prefix = path.map((part) => `${part}/`).join('');
  }

  text(file: string): Promise<string | undefined> {
    return this.send(async (s3) => {
      const object = await s3.getObject(this.locate(file)).catch(ifNoSuchKey);
      return object?.Body?.transformToString();
    });
  }

  /** Short where the object ends, and undefined if there is none. */
  range(file: string, offset: number, length: number): Promise<Buffer | undefined> {
    const input = { ...this.locate(file), Range: `bytes=${offset}-${offset + length - 1}` };
    return this.send(async (s3) => {
      try {
        const { Body } = await s3.getObject(input);
        return Buffer.from((await Body?.transformToByteArray()) ?? []);
      } catch (error) {
        return statusOf(error) === 416 ? Buffer.alloc(0) : ifNoSuchKey(error);
      }
    });
  }

  /** The object appears whole or not at all. The request's signature covers its bytes. */
  async put(file: string, content: string | Buffer, silenceMs = SILENCE_MS): Promise<void> {
    const input = { ...this.locate(file), Body: content };
    await this.send((s3) => s3.putObject(input, { requestTimeout: silenceMs }));
  }

  /** An object that is there, or is being put at the same time, stays as it is, if the service can promise that. */
  async putUnlessTaken(file: string, content: string): Promise<void> {
    const input = { ...this.locate(file), Body: content, IfNoneMatch: '*' };
    await this.send((s3) =>
      s3.putObject(input).catch((error: unknown) => {
        const status = statusOf(error);
        if (status === NOT_IMPLEMENTED) return s3.putObject({ ...input, IfNoneMatch: undefined });
        if (status && TAKEN_STATUSES.includes(status)) return undefined;
        throw error;
      }),
    );
  }

  /** Sends bytes of any length, in parts if they are many. If one fails, the store is told to drop the others. */
  async upload(file: string, source: ByteSource): Promise<void> {
    if (source.length <= PART_BYTES) return this.put(file, await inMemory(source));
    const { Upload } = await import('@aws-sdk/lib-storage');
    const partSize = Math.max(PART_BYTES, Math.ceil(source.length / MAX_PARTS));
    await this.send((client) => {
      const params = { ...this.locate(file), Body: Readable.from(source.chunks(), { objectMode: false }) };
      return new Upload({ client, params, partSize, queueSize: PARTS_AT_ONCE }).done();
    });
  }

  /** Up to `maxKeys` of the objects in `folder` that sort after the file `after`. It is empty only at the end. */
  async page(folder: string, after: string, maxKeys: number): Promise<ListingPage> {
    const query = { MaxKeys: maxKeys, StartAfter: after ? this.prefix + after : undefined };
    for await (const page of this.listOn(folder, query)) {
      const objects = page.objects.filter(({ file }) => file > after);
      if (objects.length > 0) return { ...page, objects };
    }
    return { objects: [], folders: [], hasMore: false, nextToken: undefined };
  }

  /** All that is in `folder`, which is empty or ends in a slash. With `shallow`, subfolders are only named. */
  pages(folder: string, { shallow = false } = {}): AsyncGenerator<ListingPage> {
    return this.listOn(folder, { Delimiter: shallow ? '/' : undefined });
  }

  /** One by one, since removing many in one request needs a checksum that not every service takes. */
  async remove(files: readonly string[]): Promise<void> {
    const removeOne = (file: string): Promise<unknown> =>
      this.send((s3) => s3.deleteObject(this.locate(file)).catch(ifNoSuchKey));
    for (let from = 0; from < files.length; from += REMOVALS_AT_ONCE) {
      await Promise.all(files.slice(from, from + REMOVALS_AT_ONCE).map(removeOne));
    }
  }

  private locate(file: string): { Bucket: string; Key: string } {
    return { Bucket: this.name, Key: this.prefix + file };
  }

  /** Goes on while the listing is truncated, also past empty pages. One that cannot go on is never taken for whole. */
  private async *listOn(folder: string, query: ListingQuery): AsyncGenerator<ListingPage> {
    const asked = new Set<string>();
    let place: ListingQuery = {};
    for (;;) {
      const page = await this.list(folder, { ...query, ...place });
      yield page;
      if (!page.hasMore) return;
      const last = [...page.objects.map(({ file }) => file), ...page.folders].sort().at(-1);
      const next = page.nextToken || last;
      if (!next || asked.has(next)) throw new StoreError(this.name, 'its listing breaks off', CHECK_ENDPOINT);
      asked.add(next);
      place = page.nextToken ? { ContinuationToken: next } : { StartAfter: this.prefix + next };
    }
  }

  private async list(folder: string, query: ListingQuery): Promise<ListingPage> {
    const input = { Bucket: this.name, Prefix: this.prefix + folder, MaxKeys: MAX_KEYS, ...query };
    const listing = await this.send((s3) => s3.listObjectsV2(input));
    const { IsTruncated, Contents = [], CommonPrefixes = [] } = listing;
    if (IsTruncated === undefined) throw new StoreError(this.name, 'its answer is not S3', CHECK_ENDPOINT);
    return {
      objects: Contents.map(({ Key = '', Size = 0, LastModified }) => ({
        file: Key.slice(this.prefix.length),
        size: Size,
        modifiedAt: Number(LastModified ?? 0),
      })),
      folders: CommonPrefixes.map(({ Prefix = '' }) => Prefix.slice(this.prefix.length)),
      hasMore: IsTruncated,
      nextToken: listing.NextContinuationToken,
    };
  }

  private async send<T>(request: (s3: S3) => Promise<T>): Promise<T> {
    const access = storeAccess();
    if (access.endpoint && !/^https?:$/.test(URL.parse(access.endpoint)?.protocol ?? '')) {
      throw new StoreError(this.name, 'the endpoint is no URL', 'Write AWS_ENDPOINT_URL like http://localhost:8333');
    }
    const { clientFor } = await import('./client.ts');
    const s3 = clientFor(access);
    try {
      // Asked first, so that a refusal of the profile or role is not taken for the store's.
      const asking = s3.config.credentials().catch((error: unknown) => Promise.reject(noCredentials(this.name, error)));
      if (!(await unlessAborted(AbortSignal.timeout(SILENCE_MS), asking))) throw new Error('no answer');
      return await request(s3);
    } catch (error) {
      throw explain(this.name, access.endpoint, error);
    }
  }
}
