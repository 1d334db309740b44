import { UserError } from '../../base/index.ts';
import { type CrawlFolder, LogView } from '../../storage/index.ts';
import type { SearchHit, SearchOptions } from '../catalog/index.ts';
import type { CatchUpOptions, Indexer, IndexerOptions, SearchEngine } from '../engine/types.ts';
import { OpenSearchConnection } from './connection.ts';
import { unlessIndexMissing } from './errors.ts';
import { OpenSearchIndexer } from './indexer.ts';
import { CrawlIndexes } from './indexes.ts';
import { ProgressTable } from './progress.ts';
import { searchOpenSearch } from './search.ts';

/** Rejects with an OpenSearchError unless the server at `url` answers. */
export async function reachOpenSearch(url: string): Promise<void> {
  const connection = new OpenSearchConnection(url);
  await connection.check().finally(() => connection.close());
}

export class OpenSearchEngine implements SearchEngine {
  readonly indexName: string;
  private readonly folder: CrawlFolder;
  private readonly url: string;

  constructor(folder: CrawlFolder, url: string, indexName: string) {
    this.folder = folder;
    this.url = url;
    this.indexName = indexName;
  }

  search(query: string, options: SearchOptions = {}): Promise<SearchHit[]> {
    const { name } = this.folder;
    return this.using(async (indexes) => {
      const hits = await searchOpenSearch(indexes, query, options).catch(unlessIndexMissing);
      if (hits) return hits;
      const { address } = indexes.connection;
      throw new UserError(`The crawl ${name} has no index at ${address}. Build it with: weft reindex ${name}`);
    });
  }

  lag(): Promise<number> {
    return this.using(async (indexes) => {
      const epoch = await indexes.epoch();
      const progress = new ProgressTable(indexes, epoch ?? '');
      const view = await LogView.of(this.folder);
      if (epoch) await progress.load(view.logs);
      return progress.bytesLeftIn(await view.spansPast(progress));
    });
  }

  async openIndexer(options: IndexerOptions): Promise<Indexer> {
    await this.folder.keepHere();
    return new OpenSearchIndexer(this.folder, this.connect(), options);
  }

  async rebuild(options: IndexerOptions & CatchUpOptions): Promise<void> {
    await this.remove();
    const indexer = await this.openIndexer(options);
    await indexer.catchUp(options).finally(() => indexer.close());
  }

  /** False if it had no index there. */
  remove(): Promise<boolean> {
    return this.using(async (indexes) => {
      await indexes.connection.check();
      return indexes.remove();
    });
  }

  private connect(): CrawlIndexes {
    return new CrawlIndexes(new OpenSearchConnection(this.url), this.indexName);
  }

  private async using<T>(use: (indexes: CrawlIndexes) => Promise<T>): Promise<T> {
    const indexes = this.connect();
    return use(indexes).finally(() => indexes.connection.close());
  }
}
