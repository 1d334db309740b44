export { type Catalog, openCatalog } from './catalog.ts';
export type { DuplicateGroup } from './copies.ts';
export type { AreaGraph, BrokenLink, LinkedPage } from './links.ts';
export type { PageDetails } from './page.ts';
export type { Paging } from './pagination.ts';
export type { Hit, SearchOptions } from './search.ts';
