// A stored page's metadata, which takes its site's robots.txt as well as the page.
import { LRUCache } from 'lru-cache';
import { parseDocument } from 'yaml';
import { StringTable } from '../../base/tables/index.ts';
import { metadataOf, type PageMetadata } from '../../content/metadata/index.ts';
import type { PageContent } from '../../content/readers/index.ts';
import { agentTokens, readContentSignals } from '../../content/robots/index.ts';
import { BLANK_RECORD, isSuccess, originOf, type PageRecord, pathOf, resolveLink } from '../../model/index.ts';
import { readStoredMessage, readStoredResponse, type StoredResponse, UndecodableBody } from '../archive/index.ts';
import { readStoredContent } from '../content.ts';
import type { CrawlFolder } from '../folder/index.ts';
import { LogView } from '../page-log/index.ts';

const CACHED_ORIGINS = 1000;
const MAX_HOPS = 10;

type SignalsByPath = ReturnType<typeof readContentSignals>;

export class StoredMetadata {
  private readonly folder: CrawlFolder;
  private readonly agents: readonly string[];
  private readonly robotsFiles = new StringTable<Pick<PageRecord, 'warc' | 'truncated'>>();
  private readonly offsets = new Map<string, number>();
  private readonly signals = new LRUCache<string, Promise<SignalsByPath>>({
    max: CACHED_ORIGINS,
    memoMethod: (origin) => this.readSignals(origin),
  });

  private constructor(folder: CrawlFolder, agents: readonly string[]) {
    this.folder = folder;
    this.agents = agents;
  }

  static async of(folder: CrawlFolder): Promise<StoredMetadata> {
    const userAgent = parseDocument((await folder.text('crawl.yaml')) ?? '').get('userAgent');
    return new StoredMetadata(folder, agentTokens(String(userAgent ?? 'weft')));
  }

  /** Undefined where no response came. `opened` saves reading a body again. */
  async read(record: PageRecord, opened?: PageContent): Promise<PageMetadata | undefined> {
    const response = await readStoredMessage(this.folder, record);
    if (!response) return undefined;
    const content = opened ?? (await readStoredContent(this.folder, record, { needs: 'metadata' }));
    const { url } = record;
    const signalsFor = await this.signals.memo(originOf(url));
    return metadataOf({
      url,
      headers: response.headers,
      body: (await content?.metadata()) ?? {},
      agents: this.agents,
      contentSignal: signalsFor(pathOf(url)),
    });
  }

  private async readSignals(origin: string): Promise<SignalsByPath> {
    let url: string | undefined = `${origin}/robots.txt`;
    if (!this.robotsFiles.has(url)) await this.findRobotsFiles();
    for (let hop = 0; url && hop < MAX_HOPS; hop++) {
      const response = await this.readRobotsFile(url);
      if (response && isSuccess(response)) return readContentSignals(response.content, this.agents);
      const location = response?.headers.get('location')?.[0];
      url = location && resolveLink(location, url);
    }
    return () => ({});
  }

  private async readRobotsFile(url: string): Promise<StoredResponse | undefined> {
    try {
      return await readStoredResponse(this.folder, this.robotsFiles.get(url) ?? BLANK_RECORD);
    } catch (error) {
      if (error instanceof UndecodableBody) return undefined;
      throw error;
    }
  }

  /** Reads on from where the last call ended, since the crawl may be running. */
  private async findRobotsFiles(): Promise<void> {
    const view = await LogView.of(this.folder);
    const spans = await view.spansPast(this.offsets);
    for await (const { lines } of view.read({ kinds: ['robots'], containing: '"kind":"robots"' }, spans)) {
      for (const { line } of lines)
        if ((line.status ?? 0) < 500) this.robotsFiles.set(line.url, { warc: line.warc, truncated: line.truncated });
    }
    for (const { file, end } of spans) this.offsets.set(file, end);
  }
}
