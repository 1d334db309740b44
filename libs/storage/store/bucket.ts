import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { Readable } from 'node:stream';
import type { S3Client } from '@bradenmacdonald/s3-lite-client';
import { codeOf, messageOf, sleep, unlessAborted } from '../../base/index.ts';
import { storeAccess } from './access.ts';
import { CHECK_ENDPOINT, CHECK_KEYS, explain, StoreError, statusOf } from './errors.ts';

/** A request may take this long, and a millisecond more for each 100 bytes that it carries. */
const DEADLINE_MS = 8000;
/** S3 fails a request now and then, by design. */
const RETRY_AFTER_MS = [100, 500];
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
  /** More follows the last of these. */
  readonly isCut: boolean;
}

const ifNoSuchKey = (error: unknown): undefined => {
  if (codeOf(error) === 'NoSuchKey') return undefined;
  throw error;
};

/** The objects under `s3://BUCKET/PREFIX`. Every failure is a StoreError. */
export class Bucket {
  readonly url: string;
  private readonly name: string;
  private readonly prefix: string;
  private client: Promise<S3Client> | undefined;

  constructor(url: string) {
    const [name = '', ...path] = url.slice('s3://'.length).split('/');
    this.url = url;
    this.name = name;
    this.prefix = path.map((part) => `${part}/`).join('');
  }

  text(file: string): Promise<string | undefined> {
    return this.ask(0, async (s3) => (await s3.getObject(this.prefix + file).catch(ifNoSuchKey))?.text());
  }

  /** Short where the object ends, and undefined if there is none. */
  range(file: string, offset: number, length: number): Promise<Buffer | undefined> {
    return this.ask(length, async (s3) => {
      try {
        const response = await s3.getPartialObject(this.prefix + file, { offset, length });
        return Buffer.from(await response.arrayBuffer());
      } catch (error) {
        return statusOf(error) === 416 ? Buffer.alloc(0) : ifNoSuchKey(error);
      }
    });
  }

  /** The object appears whole or not at all. The request's signature covers its bytes. */
  async put(file: string, content: string | Buffer, deadlineMs?: number): Promise<void> {
    const payload = content as string | Uint8Array<ArrayBuffer>;
    await this.ask(
      content.length,
      (s3) => s3.makeRequest({ method: 'PUT', objectName: this.prefix + file, payload }),
      deadlineMs,
    );
  }

  /** Sends a local file of any size, in parts. */
  async upload(file: string, path: string): Promise<void> {
    const { size } = await stat(path);
    const stream = () => Readable.toWeb(createReadStream(path)) as ReadableStream<Uint8Array<ArrayBuffer>>;
    await this.ask(size, (s3) => s3.putObject(this.prefix + file, stream(), { size, partSize: PART_BYTES }));
  }

  /** One page of what is in `folder`, which is empty or ends in a slash. With `shallow`, subfolders are only named. */
  page(folder: string, { after = '', most = MAX_KEYS, shallow = false } = {}): Promise<ListingPage> {
    const query = {
      'list-type': '2',
      prefix: this.prefix + folder,
      'max-keys': String(most),
      ...(after && { 'start-after': this.prefix + after }),
      ...(shallow && { delimiter: '/' }),
    };
    // The client's own listing cannot start after a key.
    return this.ask(0, async (s3) => {
      const response = await s3.makeRequest({ method: 'GET', objectName: '', query, returnBody: true });
      return this.pageOf(await response.text());
    });
  }

  async *pages(folder: string, shallow = false): AsyncGenerator<ListingPage> {
    for (let after: string | undefined = ''; after !== undefined; ) {
      const page: ListingPage = await this.page(folder, { after, shallow });
      yield page;
      // A folder's own name sorts before all that is in it, and a 0 right after its slash.
      const ends = [page.objects.at(-1)?.file ?? '', page.folders.at(-1)?.replace(/\/$/, '0') ?? ''];
      after = page.isCut ? ends.sort().at(-1) || undefined : undefined;
    }
  }

  async remove(files: readonly string[]): Promise<void> {
    const removeOne = (file: string) => this.ask(0, (s3) => s3.deleteObject(this.prefix + file).catch(ifNoSuchKey));
    for (let from = 0; from < files.length; from += REMOVALS_AT_ONCE) {
      await Promise.all(files.slice(from, from + REMOVALS_AT_ONCE).map(removeOne));
    }
  }

  private async pageOf(xml: string): Promise<ListingPage> {
    const { parseDocument, DomUtils } = await import('htmlparser2');
    const document = parseDocument(xml, { xmlMode: true });
    const all = (tag: string, within: Parameters<typeof DomUtils.getElementsByTagName>[1] = document) =>
      DomUtils.getElementsByTagName(tag, within);
    const text: (...of: Parameters<typeof all>) => string = (...of) => DomUtils.textContent(all(...of));
    if (all('ListBucketResult').length === 0) throw new StoreError(this.name, 'its answer is not S3', CHECK_ENDPOINT);
    return {
      objects: all('Contents').map((each) => ({
        file: text('Key', each).slice(this.prefix.length),
        size: Number(text('Size', each)),
        modifiedAt: Date.parse(text('LastModified', each)),
      })),
      folders: all('CommonPrefixes').map((each) => text('Prefix', each).slice(this.prefix.length)),
      isCut: text('IsTruncated') === 'true',
    };
  }

  private async connect(): Promise<S3Client> {
    const access = storeAccess();
    if (!access) throw new StoreError(this.name, 'no credentials', CHECK_KEYS.replace('Check', 'Set'));
    if (!/^https?:$/.test(URL.parse(access.endPoint)?.protocol ?? '')) {
      throw new StoreError(this.name, 'the endpoint is no URL', 'Write AWS_ENDPOINT_URL like http://localhost:8333');
    }
    const { S3Client } = await import('@bradenmacdonald/s3-lite-client');
    try {
      return new S3Client({ ...access, bucket: this.name });
    } catch (error) {
      throw new StoreError(this.name, messageOf(error).replace(/\.$/, ''), 'Check the AWS_ variables');
    }
  }

  private async ask<T>(bytes: number, request: (s3: S3Client) => Promise<T>, deadlineMs = DEADLINE_MS): Promise<T> {
    this.client ??= this.connect();
    const s3 = await this.client;
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), deadlineMs + bytes / 100);
    try {
      for (let tries = 0; ; tries++) {
        try {
          const answer = await unlessAborted(deadline.signal, Promise.all([request(s3)]));
          if (answer) return answer[0];
          throw new Error('no answer');
        } catch (error) {
          const failure = explain(this.name, `${s3.protocol}//${s3.host}`, error);
          const waitMs = RETRY_AFTER_MS[tries];
          if (!failure.isAway || waitMs === undefined) throw failure;
          await sleep(waitMs, deadline.signal);
          if (deadline.signal.aborted) throw failure;
        }
      }
    } finally {
      clearTimeout(timer);
    }
  }
}
