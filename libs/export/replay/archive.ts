// All that a crawl and its baselines have stored, by request.
import { type Settings, settingsOf, storedOptions } from '../../config/index.ts';
import { hasRoute, keyOf, type Post, withoutFragment, withRoute } from '../../model/index.ts';
import { baselinesOf, type CrawlFolder, findLines, findRecord, type LogLine } from '../../storage/index.ts';
import type { ReplayRequest, StoredCopy } from './copies.ts';
import { ResourceIndex } from './resources.ts';

const POST_TYPES: readonly Post['contentType'][] = ['application/json', 'application/x-www-form-urlencoded'];

interface Source {
  readonly folder: CrawlFolder;
  readonly settings: Settings;
  /** Undefined where no page was rendered. */
  resources: ResourceIndex | undefined;
}

async function sourceOf(folder: CrawlFolder): Promise<Source> {
  const settings = settingsOf((await storedOptions(folder)) ?? {});
  return { folder, settings, resources: settings.render === 'off' ? undefined : new ResourceIndex(folder) };
}

/** Undefined for a request that no crawl queues. */
function logKeyOf({ url, method, contentType, body }: ReplayRequest): string | undefined {
  if (method === 'GET') return keyOf({ url: withRoute(withoutFragment(url), url) });
  const type = POST_TYPES.find((each) => contentType.toLowerCase().startsWith(each));
  return method === 'POST' && type ? keyOf({ url, post: { contentType: type, body: body.toString() } }) : undefined;
}

/** A spelling of a bare domain that did not answer leads to the next one, as a redirect does. */
const isReplayable = ({ outcome, reason, warc }: LogLine): boolean =>
  reason === 'next-spelling' || (outcome === 'fetched' && warc !== null);

function copyOf(folder: CrawlFolder, line: LogLine): StoredCopy {
  const { warc, original, truncated, contentCutAt, status, contentType, location, fetchedAt, leasedAt } = line;
  const at = fetchedAt ? Date.parse(fetchedAt) : Math.floor(leasedAt / 1000);
  const digest = line.contentDigest ?? line.digest ?? undefined;
  return { folder, at, digest, warc, original, truncated, contentCutAt, status, contentType, location };
}

const oldestFirst = (copies: readonly StoredCopy[]): StoredCopy[] => copies.toSorted((a, b) => a.at - b.at);

export class Archive {
  readonly folder: CrawlFolder;
  readonly settings: Settings;
  private readonly sources: readonly Source[];

  private constructor(own: Source, baselines: readonly Source[]) {
    this.folder = own.folder;
    this.settings = own.settings;
    this.sources = [own, ...baselines];
  }

  static async open(folder: CrawlFolder): Promise<Archive> {
    return new Archive(await sourceOf(folder), await Promise.all((await baselinesOf(folder)).map(sourceOf)));
  }

  /** Oldest first. A script gets what a rendered page got, which may not be what the crawler got from the same URL. */
  async copiesOf(request: ReplayRequest, isFromScript = false): Promise<StoredCopy[]> {
    const known = isFromScript ? this.sources.flatMap(({ resources }) => resources?.known(request) ?? []) : [];
    const pages = known.length > 0 ? [] : await this.pageCopies(request);
    if (pages.length > 0) return oldestFirst(pages);
    if (hasRoute(request.url)) return this.copiesOf({ ...request, url: withoutFragment(request.url) });
    const loaded = await Promise.all(this.sources.map(({ resources }) => resources?.find(request) ?? []));
    return oldestFirst(loaded.flat());
  }

  /** What the nearest crawl that met the request says became of it. */
  async recordOf(request: ReplayRequest): Promise<LogLine | undefined> {
    const key = logKeyOf(request);
    for (const { folder } of this.sources) {
      const line = key && (await findRecord(folder, key));
      if (line) return line;
    }
    return undefined;
  }

  /** For when records may have moved, as they do when a crawl is compacted. */
  forgetPlaces(): void {
    for (const source of this.sources) source.resources &&= new ResourceIndex(source.folder);
  }

  private async pageCopies(request: ReplayRequest): Promise<StoredCopy[]> {
    const key = logKeyOf(request);
    if (!key) return [];
    const copies: StoredCopy[] = [];
    for (const { folder, resources } of this.sources) {
      const lines = (await findLines(folder, key)).filter(isReplayable);
      const latest = lines.at(-1);
      if (latest) await resources?.addPage(latest);
      copies.push(...lines.map((line) => copyOf(folder, line)));
    }
    return copies;
  }
}
