import { UserError } from '../../base/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';
import type { Ranked } from '../rank/index.ts';
import { IndexFile, type Sql } from '../tables/index.ts';
import { allHeads, copiesOf, type DuplicateGroup, groupOf, isCopy, largestHeads } from './copies.ts';
import {
  type AreaGraph,
  areaGraph,
  type BrokenLink,
  brokenLinks,
  type LinkedPage,
  linksIn,
  linksOut,
} from './links.ts';
import { idOf } from './ids.ts';
import { indexedPage, type PageDetails, withRecord } from './page.ts';
import { counted, type Paging } from './pagination.ts';
import { rank } from './rank.ts';
import { type Hit, type SearchOptions, search } from './search.ts';

const SHOWN_COPIES = 10;

/** Reads a crawl's index. Each call sees all that was indexed before it. */
export interface Catalog {
  search(query: string, options?: SearchOptions): Hit[];
  /** Pages with the same bytes are an exact group. A near group holds all their near copies too. */
  duplicates(): Iterable<DuplicateGroup>;
  /** The largest groups, each with its first few URLs. `copies` has the rest. */
  duplicateGroups(paging?: Paging): (DuplicateGroup & { readonly size: number })[];
  /** True for every page of a group but its representative. */
  isCopy(url: string): boolean;
  /** Best first; `top` is 0 for all. It computes the ranks anew, and holds the thread for seconds on a large crawl. */
  rank(options?: { graph?: 'pages' | 'hosts'; top?: number }): Ranked[];
  page(url: string): Promise<PageDetails | undefined>;
  linksIn(url: string, paging?: Paging): LinkedPage[];
  linksOut(url: string, paging?: Paging): LinkedPage[];
  copies(url: string, paging?: Paging): { url: string; kind: DuplicateGroup['kind'] }[];
  /** The URLs that failed or answered 4xx, and that some page links to. */
  brokenLinks(paging?: Paging): BrokenLink[];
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
    search: (query, options = {}) => read((sql) => search(sql, query, options)),
    *duplicates() {
      for (const head of read(allHeads)) {
        const group = read((sql) => groupOf(sql, head, -1));
        if (group.urls.length > 1) yield group;
      }
    },
    duplicateGroups: (paging = {}) =>
      read((sql) =>
        largestHeads(sql, paging).map((head) => ({ ...groupOf(sql, head, SHOWN_COPIES), size: head.size })),
      ),
    isCopy: (url) => read((sql) => isCopy(sql, idOf(sql, url))),
    rank: ({ graph = 'pages', top = 0 } = {}) => read((sql) => rank(sql, graph, counted('top', top))),
    async page(url) {
      const page = read((sql) => indexedPage(sql, idOf(sql, url)));
      return page && withRecord(folder, page);
    },
    linksIn: (url, paging = {}) => read((sql) => linksIn(sql, idOf(sql, url), paging)),
    linksOut: (url, paging = {}) => read((sql) => linksOut(sql, idOf(sql, url), paging)),
    copies: (url, paging = {}) => read((sql) => copiesOf(sql, idOf(sql, url), paging)),
    brokenLinks: (paging = {}) => read((sql) => brokenLinks(sql, paging)),
    linkGraph: (options = {}) => read((sql) => areaGraph(sql, options)),
    close: () => index.close(),
  };
}
