import type { X509Certificate } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { inMemory } from '../../base/bytes/index.ts';
import { isHttp } from '../../model/index.ts';
import { certificatesIn } from './certificate-file.ts';
import { locationOf } from './headers.ts';
import type { FetchFailure, Request, Response } from './messages.ts';

export type Fetch = (request: Request) => Promise<Response | FetchFailure>;

const MAX_FILES = 200;
const MAX_FILE_BYTES = 65_536;
const MAX_REDIRECTS = 3;
const MAX_WAIT_MS = 10_000;
const KEPT_MS = 86_400_000;
const FAILURE_KEPT_MS = 10_000;

/** The files that certificates name as their issuers'. Each is fetched once, however many sites name it. */
export class IssuerDownloads {
  private readonly files = new LRUCache<string, Promise<X509Certificate[]>>({ max: MAX_FILES, ttl: KEPT_MS });
  private readonly fetch: Fetch;

  constructor(fetch: Fetch) {
    this.fetch = fetch;
  }

  /** Empty if the file cannot be had. `cause` is the request that met the certificate. */
  async certificatesAt(url: string, cause: Request): Promise<X509Certificate[]> {
    if (!cause.accessTo) return [];
    const shared = this.files.get(url);
    if (shared) return shared;
    const pending = this.download(url, cause, cause.accessTo).catch(() => []);
    this.files.set(url, pending);
    const certificates = await pending;
    if (certificates.length === 0) this.files.set(url, Promise.resolve([]), { ttl: FAILURE_KEPT_MS });
    return certificates;
  }

  /** Of the site's headers only the User-Agent goes along, so no cookie or credential does. */
  private async download(
    first: string,
    { headers, timeoutMs }: Request,
    accessTo: NonNullable<Request['accessTo']>,
  ): Promise<X509Certificate[]> {
    const agent = headers['user-agent'];
    let url: string | null | undefined = first;
    for (let hop = 0; url && isHttp(url) && hop <= MAX_REDIRECTS; hop++) {
      const answer = await this.fetch({
        url,
        headers: { accept: '*/*', 'accept-encoding': 'identity', ...(agent && { 'user-agent': agent }) },
        timeoutMs: Math.min(timeoutMs / 2, MAX_WAIT_MS),
        maxBodySize: MAX_FILE_BYTES,
        insecure: false,
        ...(await accessTo(url)),
      });
      if (answer.kind === 'failure') break;
      if (answer.status === 200 && !answer.truncated) return certificatesIn(await inMemory(answer.body));
      url = locationOf(answer, url);
    }
    return [];
  }
}
