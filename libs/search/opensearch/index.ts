/** A crawl's index in OpenSearch. Importing it loads the client, which takes a third of a second. */
export { OpenSearchEngine, reachOpenSearch } from './engine.ts';
