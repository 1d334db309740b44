import { LRUCache } from 'lru-cache';
import { fingerprint, hostOf, pathOf } from '../../model/index.ts';
import type { Sql } from '../tables/index.ts';

/** A row of `urls`. */
export interface UrlRow {
  readonly id: number;
  readonly host: number;
  readonly section: number;
}

/** `/guide/` for everything below that folder, and `/` for what is in no folder. */
const sectionOf = (url: string): string => /^\/[^/?]*\//.exec(pathOf(url))?.[0] ?? '/';

/** The row of the URL with this fingerprint. */
export const findUrl = (sql: Sql, key: string): UrlRow | undefined =>
  sql.row<UrlRow>('SELECT id, host_area AS host, section_area AS section FROM urls WHERE key = ?', key);

/** Gives a URL its id when it is first met, so a link needs no change when its target is fetched. */
export class UrlTable {
  private readonly byUrl = new LRUCache<string, UrlRow>({ max: 100_000 });
  private readonly areas = new LRUCache<string, number>({ max: 20_000 });

  of(sql: Sql, url: string): UrlRow {
    const known = this.byUrl.get(url);
    if (known) return known;
    const address = this.ofKey(sql, fingerprint(url), url);
    this.byUrl.set(url, address);
    return address;
  }

  ofKey(sql: Sql, key: string, url: string): UrlRow {
    return findUrl(sql, key) ?? this.add(sql, key, url);
  }

  private add(sql: Sql, key: string, url: string): UrlRow {
    const host = this.areaOf(sql, 0, hostOf(url));
    const section = this.areaOf(sql, host, sectionOf(url));
    const id = sql.insert('INSERT INTO urls VALUES (NULL, ?, ?, ?, ?)', key, url, host, section);
    return { id, host, section };
  }

  private areaOf(sql: Sql, parent: number, name: string): number {
    const id =
      this.areas.get(`${parent} ${name}`) ??
      sql.value<number>('SELECT id FROM areas WHERE parent = ? AND name = ?', parent, name) ??
      sql.insert('INSERT INTO areas (parent, name) VALUES (?, ?)', parent, name);
    this.areas.set(`${parent} ${name}`, id);
    return id;
  }
}
