import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { ListObjectsV2CommandInput, S3 } from '@aws-sdk/client-s3';
import { onAbort, unlessAborted } from '../../base/index.ts';
import { storeAccess } from './access.ts';
import { CHECK_ENDPOINT, causeOf, explain, noCredentials, StoreError, statusOf } from './errors.ts';

/** A request may take this long with its retries, and a millisecond more for each 100 bytes that it carries. */
const DEADLINE_MS = 8000;
const PART_BYTES = 16 * 1024 * 1024;
const REMOVALS_AT_ONCE = 32;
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

type Request<T> = (s3: S3, options: { abortSignal: AbortSignal }) => Promise<T>;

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
    return this.send(0, async (s3, options) => {
      const object = await s3.getObject(this.locate(file), options).catch(ifNoSuchKey);
      return object?.Body?.transformToString();
    });
  }

  /** Short where the object ends, and undefined if there is none. */
  range(file: string, offset: number, length: number): Promise<Buffer | undefined> {
    const input = { ...this.locate(file), Range: `bytes=${offset}-${offset + length - 1}` };
    return this.send(length, async (s3, options) => {
      try {
        const { Body } = await s3.getObject(input, options);
        return Buffer.from((await Body?.transformToByteArray()) ?? []);
      } catch (error) {
        return statusOf(error) === 416 ? Buffer.alloc(0) : ifNoSuchKey(error);
      }
    });
  }

  /** The object appears whole or not at all. The request's signature covers its bytes. */
  async put(file: string, content: string | Buffer, deadlineMs?: number): Promise<void> {
    const input = { ...this.locate(file), Body: content };
    await this.send(content.length, (s3, options) => s3.putObject(input, options), deadlineMs);
  }

  /** Sends a local file of any size, in parts. */
  async upload(file: string, path: string): Promise<void> {
    const { size } = await stat(path);
    const { Upload } = await import('@aws-sdk/lib-storage');
    await this.send(size, (client, { abortSignal }) => {
      const params = { ...this.locate(file), Body: createReadStream(path) };
      const upload = new Upload({ client, params, partSize: PART_BYTES });
      onAbort(abortSignal, () => void upload.abort());
      return upload.done();
    });
  }

  /** Up to `maxKeys` of the objects in `folder` that sort after the file `after`. */
  page(folder: string, after: string, maxKeys: number): Promise<ListingPage> {
    return this.list(folder, { MaxKeys: maxKeys, StartAfter: after ? this.prefix + after : undefined });
  }

  /** All that is in `folder`, which is empty or ends in a slash. With `shallow`, subfolders are only named. */
  async *pages(folder: string, { shallow = false } = {}): AsyncGenerator<ListingPage> {
    let token: string | undefined;
    do {
      const page = await this.list(folder, { ContinuationToken: token, Delimiter: shallow ? '/' : undefined });
      yield page;
      token = page.hasMore ? page.nextToken : undefined;
    } while (token);
  }

  /** One by one, since removing many in one request needs a checksum that not every service takes. */
  async remove(files: readonly string[]): Promise<void> {
    const removeOne = (file: string): Promise<unknown> =>
      this.send(0, (s3, options) => s3.deleteObject(this.locate(file), options).catch(ifNoSuchKey));
    for (let from = 0; from < files.length; from += REMOVALS_AT_ONCE) {
      await Promise.all(files.slice(from, from + REMOVALS_AT_ONCE).map(removeOne));
    }
  }

  private locate(file: string): { Bucket: string; Key: string } {
    return { Bucket: this.name, Key: this.prefix + file };
  }

  private async list(folder: string, query: Partial<ListObjectsV2CommandInput>): Promise<ListingPage> {
    const input = { Bucket: this.name, Prefix: this.prefix + folder, MaxKeys: MAX_KEYS, ...query };
    const listing = await this.send(0, (s3, options) => s3.listObjectsV2(input, options));
    const { IsTruncated, Contents = [], CommonPrefixes = [] } = listing;
    if (IsTruncated === undefined) throw new StoreError(this.name, 'its answer is not S3', CHECK_ENDPOINT);
    return {
      objects: Contents.map(({ Key = '', Size = 0, LastModified }) => ({
        file: Key.slice(this.prefix.length),
        size: Size,
        modifiedAt: Number(LastModified),
      })),
      folders: CommonPrefixes.map(({ Prefix = '' }) => Prefix.slice(this.prefix.length)),
      hasMore: IsTruncated,
      nextToken: listing.NextContinuationToken,
    };
  }

  private async send<T>(bytes: number, request: Request<T>, deadlineMs = DEADLINE_MS): Promise<T> {
    const access = storeAccess();
    if (access.endpoint && !/^https?:$/.test(URL.parse(access.endpoint)?.protocol ?? '')) {
      throw new StoreError(this.name, 'the endpoint is no URL', 'Write AWS_ENDPOINT_URL like http://localhost:8333');
    }
    const { clientFor } = await import('./client.ts');
    const s3 = clientFor(access);
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), deadlineMs + bytes / 100);
    const attempt = async (): Promise<{ result: T }> => {
      // Asked first, so that a refusal of the profile or role is not taken for the store's.
      await s3.config.credentials().catch((error: unknown) => Promise.reject(noCredentials(this.name, error)));
      return { result: await request(s3, { abortSignal: deadline.signal }) };
    };
    try {
      const answer = await unlessAborted(deadline.signal, attempt());
      if (!answer) throw new Error('no answer');
      return answer.result;
    } catch (error) {
      throw explain(this.name, access.endpoint, error);
    } finally {
      clearTimeout(timer);
    }
  }
}
