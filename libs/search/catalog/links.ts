import { EMAIL_PLACEHOLDER_PATH, type PageRecord } from '../../model/index.ts';
import type { Sql } from '../tables/index.ts';
import { hostAreaOf } from './ids.ts';
import { checkedCount, limitAndOffset, type Pagination } from './pagination.ts';

/** The other end of a link. All but `url` are null where it has no record. */
export interface LinkedPage extends Pick<PageRecord, 'url' | 'title' | 'status' | 'reason'> {
  readonly outcome: PageRecord['outcome'] | null;
}

export interface BrokenTarget extends Pick<PageRecord, 'url' | 'status' | 'reason'> {
  /** How many links lead to it, directly or through redirects. */
  readonly links: number;
  /** The first pages that hold them. `linksIn` has all. */
  readonly from: string[];
}

export interface AreaGraph {
  readonly nodes: { readonly id: string; readonly pages: number }[];
  /** Counts of links between pages, a node's links to itself included. */
  readonly edges: { readonly from: string; readonly to: string; readonly links: number }[];
}

const SHOWN_SOURCES = 10;

/** The links to `page`, and to the URLs whose redirects end there. */
const linksTo = (page: string): string => `
  WITH RECURSIVE aliases (id) AS (
    SELECT ${page} UNION SELECT hop.id FROM aliases JOIN pages hop ON hop.redirect = aliases.id)
  SELECT source FROM aliases CROSS JOIN links ON target = aliases.id`;

const described = (ids: string): string => `
  WITH ends (id) AS (${ids} LIMIT ?2 OFFSET ?3)
  SELECT urls.url, title, status, outcome, reason FROM ends CROSS JOIN urls USING (id) LEFT JOIN pages USING (id)`;

export const linksIn = (sql: Sql, id: number, pagination: Pagination): LinkedPage[] =>
  sql.rows(described(`SELECT DISTINCT source FROM (${linksTo('?1')})`), id, ...limitAndOffset(pagination));

export const linksOut = (sql: Sql, id: number, pagination: Pagination): LinkedPage[] =>
  sql.rows(described('SELECT target FROM links WHERE source = ?1'), id, ...limitAndOffset(pagination));

export const countLinksIn = (sql: Sql, id: number): number =>
  sql.value(`SELECT count(*) FROM (${linksTo('?1')})`, id) ?? 0;

export function brokenTargets(sql: Sql, pagination: Pagination): BrokenTarget[] {
  const broken = `
    SELECT id, url, status, reason FROM pages INDEXED BY pages_broken
    WHERE (outcome = 'failed' OR status BETWEEN 400 AND 499) AND EXISTS (${linksTo('pages.id')})
      AND url NOT LIKE '%${EMAIL_PLACEHOLDER_PATH}'
    ORDER BY id LIMIT ? OFFSET ?`;
  return sql.rows<BrokenTarget & { id: number }>(broken, ...limitAndOffset(pagination)).map(({ id, ...page }) => ({
    ...page,
    links: countLinksIn(sql, id),
    from: linksIn(sql, id, { limit: SHOWN_SOURCES }).map(({ url }) => url),
  }));
}

/** The hosts with the most pages, or one host's sections, and the links among them. */
export function areaGraph(sql: Sql, { host, limit = 50 }: { host?: string; limit?: number }): AreaGraph {
  const parent = host ? (hostAreaOf(sql, host) ?? -1) : 0;
  const largest = `WITH shown AS MATERIALIZED (
    SELECT id, name, pages FROM areas WHERE parent = ? AND pages > 0 ORDER BY pages DESC, id LIMIT ?)`;
  const edges = `${largest} SELECT a.name AS "from", b.name AS "to", links FROM shown a
    CROSS JOIN area_links ON source = a.id JOIN shown b ON b.id = target WHERE links > 0 ORDER BY links DESC, 1, 2`;
  return {
    nodes: sql.rows(`${largest} SELECT name AS id, pages FROM shown`, parent, checkedCount('limit', limit)),
    edges: sql.rows(edges, parent, limit),
  };
}
