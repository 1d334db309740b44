import { UserError } from '../../base/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';
import type { RankedNode } from '../rank/index.ts';
import { IndexFile, type Sql } from '../tables/index.ts';
import { type AreaGraph, areaGraph } from './areas.ts';
import {
  allHeads,
  copiesOf,
  type DuplicateGroup,
  groupOf,
  largestHeads,
  type PlaceAmongCopies,
  placeAmongCopies,
} from './copies.ts';
import { idOf } from './ids.ts';
import { type LinkedPage, linksIn, linksOut } from './links.ts';
import { indexedPage, type PageDetails, withRecord } from './page.ts';
import { checkedCount, type Pagination } from './pagination.ts';
import { rankGraph } from './rank.ts';
import { type SearchHit, type SearchOptions, searchIndex } from './search.ts';

const SHOWN_COPIES = 10;

/** Reads a crawl's index. Each call sees all that was indexed before it. */
export interface Catalog {
  search(query: string, options?: SearchOptions): SearchHit[];
  /** Pages with the same bytes are an exact group. A near group holds all their near copies too. */
  duplicates(): Iterable<DuplicateGroup>;
  /** The largest groups, each with its first few URLs. `copies` has the rest. */
  duplicateGroups(pagination?: Pagination): (DuplicateGroup & { readonly size: number })[];
  /** Undefined for a page that has no copies. */
  placeAmongCopies(url: string): PlaceAmongCopies | undefined;
  /** Best first; `top` is 0 for all. It computes the ranks anew, and holds the thread for seconds on a large crawl. */
  rank(options?: { graph?: 'pages' | 'hosts'; top?: number }): RankedNode[];
  page(url: string): Promise<PageDetails | undefined>;
  linksIn(url: string, pagination?: Pagination): LinkedPage[];
  linksOut(url: string, pagination?: Pagination): LinkedPage[];
  copies(url: string, pagination?: Pagination): { url: string; kind: DuplicateGroup['kind'] }[];
  /** Links between the hosts with the most pages or, given a host, between its first path sections. */
  linkGraph(options?: { host?: string; limit?: number }): AreaGraph;
  close(): void;
}

export function openCatalog(folder: CrawlFolder): Catalog {
  const index = new IndexFile(folder);
  const read = <T>(body: (sql: Sql) => T): T =>
    index.read(body, () => {
      throw new UserError(`The crawl ${folder.name} has no index. Build it with: weft reindex ${folder.name}`);
    });
  try {
    read(() => {});
  } catch (error) {
    index.close();
    throw error;
  }
  return {
    search: (query, options = {}) => read((sql) => searchIndex(sql, query, options)),
    *duplicates() {
      for (const head of read(allHeads)) {
        const group = read((sql) => groupOf(sql, head, -1));
        if (group.urls.length > 1) yield group;
      }
    },
    duplicateGroups: (pagination = {}) =>
      read((sql) =>
        largestHeads(sql, pagination).map((head) => ({ ...groupOf(sql, head, SHOWN_COPIES), size: head.size })),
      ),
    placeAmongCopies: (url) => read((sql) => placeAmongCopies(sql, idOf(sql, url))),
    rank: ({ graph = 'pages', top = 0 } = {}) => read((sql) => rankGraph(sql, graph, checkedCount('top', top))),
    async page(url) {
      const page = read((sql) => indexedPage(sql, idOf(sql, url)));
      return page && withRecord(folder, page);
    },
    linksIn: (url, pagination = {}) => read((sql) => linksIn(sql, idOf(sql, url), pagination)),
    linksOut: (url, pagination = {}) => read((sql) => linksOut(sql, idOf(sql, url), pagination)),
    copies: (url, pagination = {}) => read((sql) => copiesOf(sql, idOf(sql, url), pagination)),
    linkGraph: (options = {}) => read((sql) => areaGraph(sql, options)),
    close: () => index.close(),
  };
}
