import { LRUCache } from 'lru-cache';
import { fingerprint, hostOf, pathOf } from '../../model/index.ts';
import type { Sql } from '../tables/index.ts';

/** A row of `urls`. */
export interface UrlRow {
  readonly id: number;
  readonly host: number;
  readonly section: number;
}

const FIND_ONE = 'SELECT id, host_area AS host, section_area AS section FROM urls WHERE key = ?';
const FIND_ALL = `
  SELECT json_group_array(json_array(value, urls.id, host_area, section_area))
  FROM json_each(?) JOIN urls ON urls.key = CAST(value AS INTEGER)`;
const ADD_ALL = 'INSERT INTO urls SELECT NULL, value ->> 0, value ->> 1, value ->> 2, value ->> 3 FROM json_each(?)';

/** `/guide/` for everything below that folder, and `/` for what is in no folder. */
const sectionOf = (url: string): string => /^\/[^/?]*\//.exec(pathOf(url))?.[0] ?? '/';

/** The row of the URL with this fingerprint. */
export const findUrl = (sql: Sql, key: string): UrlRow | undefined => sql.row<UrlRow>(FIND_ONE, key);

/** Gives a URL its id when it is first met, so a link needs no change when its target is fetched. */
export class UrlTable {
  private readonly byUrl = new LRUCache<string, UrlRow>({ max: 100_000 });
  private readonly areas = new LRUCache<string, number>({ max: 20_000 });

  of(sql: Sql, url: string): UrlRow {
    return this.ofKey(sql, fingerprint(url), url);
  }

  ofKey(sql: Sql, key: string, url: string): UrlRow {
    return findUrl(sql, key) ?? (this.add(sql, new Map([[key, url]])).get(key) as UrlRow);
  }

  /** A row for each URL, in any order. However many are new, they take two statements. */
  allOf(sql: Sql, urls: readonly string[]): UrlRow[] {
    const rows: UrlRow[] = [];
    const uncached: { url: string; key: string }[] = [];
    for (const url of urls) {
      const row = this.byUrl.get(url);
      if (row) rows.push(row);
      else uncached.push({ url, key: fingerprint(url) });
    }
    if (uncached.length === 0) return rows;
    const found = findAll(
      sql,
      uncached.map(({ key }) => key),
    );
    const missing = new Map<string, string>();
    for (const { url, key } of uncached) if (!found.has(key) && !missing.has(key)) missing.set(key, url);
    const added = this.add(sql, missing);
    for (const { url, key } of uncached) {
      const row = (found.get(key) ?? added.get(key)) as UrlRow;
      this.byUrl.set(url, row);
      rows.push(row);
    }
    return rows;
  }

  /** Takes URLs by their fingerprints, and gives their rows likewise. */
  private add(sql: Sql, urls: ReadonlyMap<string, string>): Map<string, UrlRow> {
    if (urls.size === 0) return new Map();
    const values = [...urls].map(([key, url]) => {
      const host = this.areaOf(sql, 0, hostOf(url));
      return [key, url, host, this.areaOf(sql, host, sectionOf(url))] as const;
    });
    // SQLite gives each new row the id after the highest.
    const firstId = sql.insert(ADD_ALL, JSON.stringify(values)) - values.length + 1;
    return new Map(values.map(([key, , host, section], at) => [key, { id: firstId + at, host, section }]));
  }

  private areaOf(sql: Sql, parent: number, name: string): number {
    const known = this.areas.get(`${parent} ${name}`);
    if (known) return known;
    const id =
      sql.value<number>('SELECT id FROM areas WHERE parent = ? AND name = ?', parent, name) ??
      sql.insert('INSERT INTO areas (parent, name) VALUES (?, ?)', parent, name);
    this.areas.set(`${parent} ${name}`, id);
    return id;
  }
}

/** The rows that there are of these fingerprints. */
function findAll(sql: Sql, keys: readonly string[]): Map<string, UrlRow> {
  const found: [string, number, number, number][] = JSON.parse(sql.value(FIND_ALL, JSON.stringify(keys)) ?? '[]');
  return new Map(found.map(([key, id, host, section]) => [key, { id, host, section }]));
}
