import type { PageRecord } from '../../model/index.ts';
import type { Sql } from '../tables/index.ts';
import { limitAndOffset, type Pagination } from './pagination.ts';

/** The other end of a link. All but `url` are null where it has no record. */
export interface LinkedPage extends Pick<PageRecord, 'url' | 'title' | 'status' | 'reason'> {
  readonly outcome: PageRecord['outcome'] | null;
}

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
  sql.value(`SELECT count(DISTINCT source) FROM (${linksTo('?1')})`, id) ?? 0;
