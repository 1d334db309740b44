export { IndexDiskError } from '../tables/index.ts';
export { openIndexer, rebuildIndex } from './indexer.ts';
export { indexLag } from './lag.ts';
