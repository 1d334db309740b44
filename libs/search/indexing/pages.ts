import { hostOf, isHttp, isSuccess, resolveLink } from '../../model/index.ts';
import type { LogLine } from '../../storage/index.ts';
import { digestOf, type PageAnalysis, type PageWords, standingOf } from '../analysis/index.ts';
import { hostWord, type Sql } from '../tables/index.ts';
import type { UrlRow, UrlTable } from './addresses.ts';
import { addCopy, removeCopy } from './copies.ts';

/** A link counts between two hosts, and within a host also between two sections. */
const COUNT_LINKS = `
  WITH ends AS (
    SELECT a.host_area AS host, a.section_area AS section, b.host_area AS to_host, b.section_area AS to_section,
      count(*) * ?2 AS links
    FROM urls a JOIN links ON source = a.id JOIN urls b ON b.id = target WHERE a.id = ?1 GROUP BY b.section_area)
  INSERT INTO area_links
    SELECT host, to_host, links FROM ends
    UNION ALL SELECT section, to_section, links FROM ends WHERE host = to_host
  ON CONFLICT DO UPDATE SET links = links + excluded.links`;

const COUNT_PAGE = `
  UPDATE areas SET pages = areas.pages + ?2 FROM urls JOIN pages USING (id)
  WHERE urls.id = ?1 AND status BETWEEN 200 AND 299 AND areas.id IN (host_area, section_area)`;

function countInAreas(sql: Sql, id: number, by: 1 | -1): void {
  sql.run(COUNT_LINKS, id, by);
  sql.run(COUNT_PAGE, id, by);
}

function redirectOf({ status, location, url }: LogLine): string | undefined {
  const target = location && status !== null && status >= 300 && status < 400 && resolveLink(location, url);
  return target && isHttp(target) ? target : undefined;
}

export function addPage(sql: Sql, addresses: UrlTable, id: number, line: LogLine, analysis: PageAnalysis): void {
  const { article, signature, links = [] } = analysis;
  const redirect = redirectOf(line);
  const digest = line.contentDigest ?? line.digest;
  sql.run(
    'INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
    id,
    line.url,
    hostOf(line.url),
    line.status,
    line.outcome,
    line.reason,
    analysis.title ?? line.title,
    line.depth,
    line.contentType,
    line.bytes,
    digest,
    line.fetchedAt,
    redirect ? addresses.of(sql, redirect).id : null,
    line.noindex ? 1 : 0,
    article?.lang ?? null,
    article?.description ?? null,
    analysis.error ?? null,
  );
  // The row may have come from a link with another spelling of the URL. The fetched spelling counts.
  sql.run('UPDATE urls SET url = ?2 WHERE id = ?1 AND url != ?2', id, line.url);
  const targets = links.map((url) => addresses.of(sql, url).id).filter((target) => target !== id);
  sql.run('INSERT OR IGNORE INTO links SELECT ?, value FROM json_each(?)', id, JSON.stringify(targets));
  countInAreas(sql, id, 1);
  if (article) sql.run('INSERT INTO texts VALUES (?, ?)', id, article.text);
  if (isSuccess(line)) addCopy(sql, { id, digest: digestOf(line, analysis), standing: standingOf(line), signature });
}

/** FTS5 writes out its buffer between other statements and when an id falls, so a batch's words go in together. */
export function addWords(sql: Sql, pages: Iterable<UrlRow & { readonly words: PageWords }>): void {
  for (const { id, host, words } of [...pages].sort((a, b) => a.id - b.id)) {
    const extra = `${words.extra} ${hostWord(host)}`;
    sql.run('INSERT INTO words (rowid, title, body, extra) VALUES (?, ?, ?, ?)', id, words.title, words.body, extra);
  }
}

/** Links to the page stay: they belong to the pages that hold them. */
export function removePage(sql: Sql, id: number): void {
  countInAreas(sql, id, -1);
  removeCopy(sql, id);
  sql.run('DELETE FROM links WHERE source = ?', id);
  sql.run('DELETE FROM words WHERE rowid = ?', id);
  sql.run('DELETE FROM texts WHERE id = ?', id);
  sql.run('DELETE FROM pages WHERE id = ?', id);
}
