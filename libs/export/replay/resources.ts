// What rendered pages loaded, by request. The logs only point to those records, so each is read once, when it is needed.
import { hash } from 'node:crypto';
import pLimit from 'p-limit';
import { StringTable } from '../../base/tables/index.ts';
import { hasRoute, normalForm, type PageRecord, type WarcPointer, withoutFragment } from '../../model/index.ts';
import {
  type CrawlFolder,
  RESOURCE_CUT,
  readExchange,
  readRequest,
  renderedLines,
  skipUnreadable,
} from '../../storage/index.ts';
import type { ReplayRequest, StoredCopy } from './copies.ts';

/** A crawl with no more rendered pages than this is read whole, so that the choice among copies is always the same. */
const PAGES_READ_AT_FIRST = 500;
const MAX_COPIES = 16;
/** The time in seconds or milliseconds, or a random fraction, as scripts add them to get past caches. */
const CACHE_BUSTER = /\b(?:1\d{9}(?:\d{3})?|0\.\d{8,})\b/g;

type Copy = Omit<StoredCopy, 'folder'>;

/** A request's exact key, and one that also fits the same request with another time in it. */
function keysOf({ method, url, contentType, body }: ReplayRequest): { exact: string; loose: string } {
  const boundary = /boundary="?([^";\s]+)/i.exec(contentType)?.[1] ?? '';
  const [path, ...query] = normalForm(withoutFragment(url)).split('?');
  const sent = `${query.join('?')}\n${body.toString('latin1').replaceAll(boundary, '')}`;
  const keyOf = (text: string): string => `${method} ${path} ${hash('sha256', text)}`;
  return { exact: keyOf(sent), loose: `loose ${keyOf(sent.replace(CACHE_BUSTER, ''))}` };
}

export class ResourceIndex {
  private readonly folder: CrawlFolder;
  private readonly copies = new StringTable<Copy[]>();
  private readonly offsets = new Map<string, number>();
  private readonly oneAtATime = pLimit(1);
  private unread: AsyncIterator<PageRecord> | undefined;
  private pagesRead = 0;

  constructor(folder: CrawlFolder) {
    this.folder = folder;
  }

  /** Reads a page's resources ahead of their turn. */
  async addPage({ url, resources = [], warc, original }: PageRecord): Promise<void> {
    for (const pointer of resources) await this.add(pointer);
    // A route's document is asked for without the route, and may have no record under that URL.
    if (warc && hasRoute(url)) await this.add(warc, original);
  }

  /** Of those that have been read, oldest first. */
  known(request: ReplayRequest): StoredCopy[] {
    const { exact, loose } = keysOf(request);
    return (this.copies.get(exact) ?? this.copies.get(loose) ?? []).map((copy) => ({ ...copy, folder: this.folder }));
  }

  /** Reads on until the request is found, or the logs end. */
  async find(request: ReplayRequest): Promise<StoredCopy[]> {
    const { exact } = keysOf(request);
    const isFound = (): boolean => this.pagesRead >= PAGES_READ_AT_FIRST && this.copies.has(exact);
    for (let hasMore = true; hasMore && !isFound(); ) hasMore = await this.oneAtATime(() => this.readNextPage());
    return this.known(request);
  }

  /** False at the end of the logs. The next call looks for what has been written since. */
  private async readNextPage(): Promise<boolean> {
    this.unread ??= renderedLines(this.folder, this.offsets);
    const { done, value } = await this.unread.next();
    if (done) this.unread = undefined;
    else await this.addPage(value);
    this.pagesRead += Number(!done);
    return !done;
  }

  private async add(warc: WarcPointer, original?: PageRecord['original']): Promise<void> {
    const exchange = await readExchange(this.folder, warc, false).catch(skipUnreadable(this.folder));
    if (!exchange) return;
    const field = (name: string): string => exchange.fields.get(name)?.[0] ?? '';
    const { status } = exchange.message;
    const copy = { warc, original, status, at: Date.parse(field('warc-date')), digest: field('warc-payload-digest') };
    const { exact, loose } = keysOf({ url: field('warc-target-uri'), ...readRequest(exchange.request) });
    for (const key of [exact, loose]) this.addCopy(key, { ...copy, ...RESOURCE_CUT });
  }

  private addCopy(key: string, copy: Copy): void {
    const copies = this.copies.get(key) ?? [];
    const place = copies.findLastIndex(({ at }) => at <= copy.at) + 1;
    if (copies[place - 1]?.at === copy.at) return;
    copies.splice(place, 0, copy);
    // One that says the same as the one before it is the least missed.
    const repeat = copies.findIndex(({ digest }, n) => n > 0 && digest === copies[n - 1]?.digest);
    if (copies.length > MAX_COPIES) copies.splice(Math.max(1, repeat), 1);
    this.copies.set(key, copies);
  }
}
