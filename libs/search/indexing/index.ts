export { IndexDiskError } from '../tables/index.ts';
export { type CatchUpOptions, type Indexer, type IndexProgress, openIndexer, rebuildIndex } from './indexer.ts';
export { indexLag } from './lag.ts';
