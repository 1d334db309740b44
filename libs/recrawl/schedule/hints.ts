// A date in a sitemap or feed brings a page's visit forward.
import { isSitemap, readSitemap } from '../../content/index.ts';
import { keyOf } from '../../model/index.ts';
import { type CrawlFolder, type LogLine, readStoredResponse, StoreError } from '../../storage/index.ts';
import type { Sql, SqliteFile } from '../../storage/sqlite/index.ts';

/** A later date is a mistake, and would outrank every true one. */
const MAX_AHEAD_MS = 2 * 86_400_000;

/**
 * Each date counts once, and only from a listing that is later than the page's visit. One that is later than the date
 * before it counts even if it seems to be before the visit, since sites get their time zones wrong.
 */
const TAKE_DATES = `
  WITH listed AS (SELECT CAST(value ->> 0 AS INTEGER) AS key, value ->> 1 AS at FROM json_each(?1))
  UPDATE urls SET
    is_hinted = is_hinted OR (?2 > visited_at AND (listed.at > visited_at OR listed_at IS NOT NULL)),
    listed_at = listed.at,
    due_at = NULL
  FROM listed WHERE urls.key = listed.key AND listed.at > coalesce(listed_at, 0)`;

interface Listing {
  readonly id: number;
  readonly at: number;
  readonly line: string;
}

/** By fingerprint. A listing that cannot be read gives none, which only costs its hints. */
async function datesIn(folder: CrawlFolder, { line: json, at }: Listing): Promise<[string, number][]> {
  const line: LogLine = JSON.parse(json);
  const response = await readStoredResponse(folder, line).catch((error: unknown) => {
    if (error instanceof StoreError) throw error;
  });
  const dates: [string, number][] = [];
  if (!response || !isSitemap(response.content, line.url, line.contentType)) return dates;
  const reading = readSitemap(response.content, line.url, ({ url, kind }, modifiedAt) => {
    if (modifiedAt < at + MAX_AHEAD_MS)
      dates.push([keyOf({ url, kind: kind === 'sitemap' ? kind : undefined }), modifiedAt]);
  });
  for await (const _ of reading);
  return dates;
}

const nextListing = (sql: Sql): Listing | undefined =>
  sql.row<Listing>('SELECT id, at, line FROM lines WHERE is_unread ORDER BY id LIMIT 1');

/** Takes the dates of one listing that is new or has changed. False if there was none. */
export async function takeHints(file: SqliteFile, folder: CrawlFolder): Promise<boolean> {
  const listing = file.read(nextListing, () => undefined);
  if (!listing) return false;
  const dates = await datesIn(folder, listing);
  await file.write((sql) => {
    sql.run(TAKE_DATES, JSON.stringify(dates), listing.at);
    sql.run('UPDATE lines SET is_unread = 0 WHERE id = ?', listing.id);
  });
  return true;
}
