import type { Sql } from '../tables/index.ts';
import { limitAndOffset, type Pagination } from './pagination.ts';

type Kind = 'exact' | 'near';

export interface DuplicateGroup {
  readonly kind: Kind;
  /** The representative comes first. */
  readonly urls: string[];
}

export interface GroupHead {
  readonly kind: Kind;
  readonly id: number;
  readonly leader: number;
  readonly size: number;
}

const HEADS = `
  SELECT 'exact' AS kind, id, leader, twins AS size FROM copies INDEXED BY copies_exact WHERE twins > 1
  UNION ALL SELECT 'near', id, leader, members FROM copies INDEXED BY copies_near WHERE members > twins`;

export const allHeads = (sql: Sql): GroupHead[] => sql.rows(HEADS);

export const largestHeads = (sql: Sql, pagination: Pagination): GroupHead[] =>
  sql.rows(`${HEADS} ORDER BY size DESC, id, kind LIMIT ? OFFSET ?`, ...limitAndOffset(pagination));

const urlsOf = (rows: readonly { url: string }[]): string[] => rows.map(({ url }) => url);

/** `most` is -1 for all. */
export function groupOf(sql: Sql, { kind, id, leader }: GroupHead, most: number): DuplicateGroup {
  const members = `SELECT url FROM copies JOIN urls USING (id) WHERE leader = ? AND (? = 'near' OR original = ?)
    ORDER BY standing, id LIMIT ?`;
  return { kind, urls: urlsOf(sql.rows(members, leader, kind, id, most)) };
}

/** A page's group of copies, and its place there. The representative has the least rank. */
export interface PlaceAmongCopies {
  readonly group: number;
  readonly rank: number;
}

export const placeAmongCopies = (sql: Sql, id: number): PlaceAmongCopies | undefined =>
  sql.row(
    `SELECT page.leader AS "group",
       2 * page.standing + (page.id != (SELECT id FROM copies WHERE leader = page.leader ORDER BY standing, id LIMIT 1)) AS rank
     FROM copies page JOIN copies head ON head.id = page.leader WHERE page.id = ? AND head.members > 1`,
    id,
  );

export const copiesOf = (sql: Sql, id: number, pagination: Pagination): { url: string; kind: Kind }[] =>
  sql.rows(
    `SELECT url, iif(other.original = page.original, 'exact', 'near') AS kind
     FROM copies page JOIN copies other USING (leader) JOIN urls ON urls.id = other.id
     WHERE page.id = ? AND other.id != page.id ORDER BY other.standing, other.id LIMIT ? OFFSET ?`,
    id,
    ...limitAndOffset(pagination),
  );
