export type { AreaGraph } from './areas.ts';
export { type Catalog, openCatalog } from './catalog.ts';
export type { DuplicateGroup } from './copies.ts';
export type { LinkedPage } from './links.ts';
export type { PageDetails } from './page.ts';
export type { Pagination } from './pagination.ts';
export type { SearchHit, SearchOptions } from './search.ts';
