import { LRUCache } from 'lru-cache';
import type { Response } from '../../http/fetch/index.ts';
import type { BrowserRequest } from './browser/contract.ts';

const MAX_BYTES = 64 * 1024 * 1024;
const TTL_MS = 3_600_000;
const ENTRY_BYTES = 2000;

/** What a site's pages share and do not change, whatever its headers say short of `no-store`. */
const STATIC_TYPES = new Set(['Script', 'Stylesheet', 'Font', 'Image', 'Media']);
const LASTING_STATUSES = new Set([200, 301, 302, 307, 308, 404, 410]);

/** One request of a page, and what came of it. */
export interface Resource {
  readonly url: string;
  readonly requestBody: Buffer | undefined;
  readonly response: Response & { readonly body: Buffer };
  /** The body, decompressed. */
  readonly content: Buffer;
  /** A capture that holds it has been committed, so later pages need not store it again. */
  isArchived: boolean;
}

/** How long it may answer other pages' requests. Data is kept only if the server says so, or serves it as a file. */
function lifeMsOf({ type }: BrowserRequest, { status, headers, truncated }: Response): number {
  const control = headers.get('cache-control')?.join(',') ?? '';
  if (truncated || !LASTING_STATUSES.has(status) || /no-store/i.test(control)) return 0;
  if (STATIC_TYPES.has(type)) return TTL_MS;
  const varies = /[^\s,]/.test((headers.get('vary') ?? []).join().replace(/accept-encoding|origin/gi, ''));
  if (varies || /no-cache|private/i.test(control)) return 0;
  const maxAge = /max-age=(\d+)/i.exec(control)?.[1];
  if (maxAge) return Math.min(Number(maxAge) * 1000, TTL_MS);
  return headers.has('last-modified') ? TTL_MS : 0;
}

/** The scripts, styles and files that one crawl's pages share in this process. */
export class ResourceCache {
  private readonly kept = new LRUCache<string, Resource>({
    maxSize: MAX_BYTES,
    sizeCalculation: ({ response, content }) => ENTRY_BYTES + response.body.length + content.length,
  });
  private readonly loading = new Map<string, Promise<unknown>>();

  /** Pages that ask for one file at once wait for the first, and load it themselves only if that was not kept. */
  async get(request: BrowserRequest, load: () => Promise<Resource | undefined>): Promise<Resource | undefined> {
    const { method, url, headers } = request;
    if (method !== 'GET' || headers.range || headers.authorization) return load();
    const key = `${headers.origin ?? ''} ${url}`;
    if (STATIC_TYPES.has(request.type)) await this.loading.get(key);
    const known = this.kept.get(key);
    if (known) return known;
    const loading = load().then((resource) => {
      const ttl = resource ? lifeMsOf(request, resource.response) : 0;
      if (ttl > 0) this.kept.set(key, resource, { ttl });
      return resource;
    });
    this.loading.set(key, Promise.allSettled([loading]));
    return loading.finally(() => this.loading.delete(key));
  }
}
