import { hostOf, isHttp, isSuccess, resolveLink } from '../../model/index.ts';
import type { LogLine } from '../../storage/index.ts';
import { digestOf, type PageAnalysis, type PageWords, standingOf } from '../analysis/index.ts';
import { hostWord, type Sql } from '../tables/index.ts';
import type { UrlRow, UrlTable } from './addresses.ts';
import { AreaCounts } from './area-counts.ts';
import { addCopy, removeCopy } from './copies.ts';

const TARGETS =
  'SELECT host_area AS host, section_area AS section FROM links JOIN urls ON id = target WHERE source = ?';

const countsAsPage = (status: number | null): boolean => status !== null && status >= 200 && status < 300;

function redirectOf({ status, location, url }: LogLine): string | undefined {
  const target = location && status !== null && status >= 300 && status < 400 && resolveLink(location, url);
  return target && isHttp(target) ? target : undefined;
}

/** Puts pages into the index and takes them out, within one transaction. The index is whole again after `finish`. */
export class PageWriter {
  private readonly sql: Sql;
  private readonly urls: UrlTable;
  private readonly counts = new AreaCounts();
  private readonly searchable = new Map<number, { readonly host: number; readonly words: PageWords }>();

  constructor(sql: Sql, urls: UrlTable) {
    this.sql = sql;
    this.urls = urls;
  }

  add(row: UrlRow, line: LogLine, analysis: PageAnalysis): void {
    const { sql } = this;
    const { id, host } = row;
    const { article, signature, words, links = [] } = analysis;
    this.addRow(id, line, analysis);
    // The row may have come from a link with another spelling of the URL. The fetched spelling counts.
    sql.run('UPDATE urls SET url = ?2 WHERE id = ?1 AND url != ?2', id, line.url);
    this.addLinks(row, links);
    if (countsAsPage(line.status)) this.counts.countPage(row, 1);
    if (article) sql.run('INSERT INTO texts VALUES (?, ?)', id, article.text);
    if (isSuccess(line)) addCopy(sql, { id, digest: digestOf(line, analysis), standing: standingOf(line), signature });
    if (words && !line.noindex) this.searchable.set(id, { host, words });
  }

  /** Links to the page stay: they belong to the pages that hold them. */
  remove(row: UrlRow): void {
    const { sql } = this;
    const { id } = row;
    this.counts.countLinks(row, sql.rows<Omit<UrlRow, 'id'>>(TARGETS, id), -1);
    removeCopy(sql, id);
    this.searchable.delete(id);
    sql.run('DELETE FROM links WHERE source = ?', id);
    sql.run('DELETE FROM words WHERE rowid = ?', id);
    sql.run('DELETE FROM texts WHERE id = ?', id);
    const [page] = sql.rows<{ status: number | null }>('DELETE FROM pages WHERE id = ? RETURNING status', id);
    if (page && countsAsPage(page.status)) this.counts.countPage(row, -1);
  }

  finish(): void {
    const { sql } = this;
    this.counts.write(sql);
    // FTS5 writes out its buffer between other statements and when an id falls, so the words go in together.
    for (const [id, { host, words }] of [...this.searchable].sort(([a], [b]) => a - b)) {
      const extra = `${words.extra} ${hostWord(host)}`;
      sql.run('INSERT INTO words (rowid, title, body, extra) VALUES (?, ?, ?, ?)', id, words.title, words.body, extra);
    }
  }

  private addRow(id: number, line: LogLine, { title, article, error }: PageAnalysis): void {
    const redirect = redirectOf(line);
    this.sql.run(
      'INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
      id,
      line.url,
      hostOf(line.url),
      line.status,
      line.outcome,
      line.reason,
      title ?? line.title,
      line.depth,
      line.contentType,
      line.bytes,
      line.contentDigest ?? line.digest,
      line.fetchedAt,
      redirect ? this.urls.of(this.sql, redirect).id : null,
      line.noindex ? 1 : 0,
      article?.lang ?? null,
      article?.description ?? null,
      error ?? null,
    );
  }

  private addLinks(source: UrlRow, links: readonly string[]): void {
    // Two spellings of a URL have one row.
    const targets = new Map<number, UrlRow>();
    for (const url of links) {
      const row = this.urls.of(this.sql, url);
      if (row.id !== source.id) targets.set(row.id, row);
    }
    if (targets.size === 0) return;
    const ids = JSON.stringify([...targets.keys()]);
    this.sql.run('INSERT OR IGNORE INTO links SELECT ?, value FROM json_each(?)', source.id, ids);
    this.counts.countLinks(source, targets.values(), 1);
  }
}
