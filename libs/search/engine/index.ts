/** A crawl's search engine, whichever it is. Neither SQLite nor OpenSearch's client is loaded before it is used. */
export { OpenSearchError } from '../opensearch/errors.ts';
export {
  checkOpenSearch,
  engineOf,
  openSqliteCatalog,
  removeFromOpenSearch,
  requireOpenSearch,
  sqliteEngine,
} from './engine.ts';
export { linkToOpenSearch, readLink } from './link.ts';
export type { Indexer, IndexerOptions, IndexerTeam, SearchEngine } from './types.ts';
