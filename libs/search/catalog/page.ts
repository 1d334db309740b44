import type { PageRecord } from '../../model/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';
import { findRecord, isMissing, readLineAt, recordOf } from '../../storage/index.ts';
import type { Sql } from '../tables/index.ts';
import { countLinksIn } from './links.ts';

export interface PageDetails {
  readonly record: PageRecord;
  readonly text: string | null;
  readonly lang: string | null;
  readonly description: string | null;
  /** Why the indexer could not read the body. */
  readonly error: string | null;
  readonly linksIn: number;
  readonly linksOut: number;
  readonly copies: number;
}

/** The record stays in its page log, and the index has its place. */
type IndexedPage = Omit<PageDetails, 'record'> & {
  readonly key: string;
  readonly file: string;
  readonly start: number;
  readonly end: number;
};

export function indexedPage(sql: Sql, id: number): IndexedPage | undefined {
  const page = sql.row<IndexedPage>(
    `SELECT text, lang, description, error, file, start, end,
       (SELECT CAST(key AS TEXT) FROM urls WHERE id = ?1) AS key,
       (SELECT count(*) FROM links WHERE source = ?1) AS linksOut,
       ifnull((SELECT members - 1 FROM copies WHERE id = (SELECT leader FROM copies WHERE id = ?1)), 0) AS copies
     FROM pages JOIN lines USING (id) LEFT JOIN texts USING (id) WHERE id = ?1`,
    id,
  );
  return page && { ...page, linksIn: countLinksIn(sql, id) };
}

export async function withRecord(
  folder: CrawlFolder,
  { key, file, start, end, ...page }: IndexedPage,
): Promise<PageDetails | undefined> {
  // A compaction may have moved the line since it was indexed.
  const atPlace = await readLineAt(folder, { file, start, end }).catch((error: unknown) => {
    if (!isMissing(error)) throw error;
  });
  const line = atPlace ?? (await findRecord(folder, key));
  return line && { record: recordOf(line), ...page };
}
