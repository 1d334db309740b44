import { messageOf, UserError } from '../base/index.ts';
import type { CrawlFolder } from '../storage/index.ts';
import { SqliteFile, sqliteFaultOf } from '../storage/sqlite/index.ts';

export const RECRAWL_FILE = 'recrawl.sqlite';
const FORMAT = 1;

/** What a line that counts says of its URL. A listing is a sitemap or a feed. */
export type LineRole = 'page' | 'listing' | 'not-found' | 'failed';

/** Times are in milliseconds, but `leased_at` is in microseconds, as in the logs. */
const SCHEMA = `
CREATE TABLE weft.logs (file TEXT PRIMARY KEY, offset INTEGER NOT NULL) WITHOUT ROWID;

-- Every version of a page, and of any other URL the latest line.
CREATE TABLE weft.lines (
  id INTEGER PRIMARY KEY,
  key INTEGER NOT NULL,
  leased_at INTEGER NOT NULL,
  at INTEGER NOT NULL,
  role TEXT NOT NULL,
  is_version INTEGER NOT NULL,
  is_unread INTEGER NOT NULL, -- a listing whose dates the schedule has yet to take
  change TEXT,
  cursor INTEGER,
  file TEXT NOT NULL,
  line TEXT NOT NULL,
  UNIQUE (key, leased_at)
);
CREATE INDEX weft.lines_changed ON lines (cursor, at) WHERE change IS NOT NULL;
CREATE INDEX weft.lines_unread ON lines (id) WHERE is_unread;
CREATE INDEX weft.lines_by_file ON lines (file);

-- A URL is queued in the frontier if it has a ticket, waits if it has a due time, and else is yet to be planned.
CREATE TABLE weft.urls (
  key INTEGER PRIMARY KEY,
  host TEXT NOT NULL,
  leased_at INTEGER NOT NULL, -- of its latest line of any kind
  visited_at INTEGER NOT NULL,
  state TEXT,
  rate_class INTEGER,
  due_at INTEGER,
  ticket INTEGER,
  listed_at INTEGER, -- when a listing last said that it was modified
  is_hinted INTEGER NOT NULL DEFAULT 0,
  false_hints INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX weft.urls_due ON urls (host, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX weft.urls_queued ON urls (ticket) WHERE ticket IS NOT NULL;
CREATE INDEX weft.urls_unplanned ON urls (key) WHERE due_at IS NULL AND ticket IS NULL;

-- Sums of urls, which the triggers keep. No URL is ever deleted.
CREATE TABLE weft.hosts (host TEXT PRIMARY KEY, due_at INTEGER, queued INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID;
CREATE INDEX weft.hosts_due ON hosts (due_at) WHERE due_at IS NOT NULL;
CREATE TABLE weft.rate_classes (rate_class INTEGER PRIMARY KEY, urls INTEGER NOT NULL);

CREATE TRIGGER weft.sum_host AFTER UPDATE OF due_at, ticket ON urls BEGIN
  INSERT INTO hosts (host) SELECT new.host WHERE NOT EXISTS (SELECT 1 FROM hosts WHERE host = new.host);
  UPDATE hosts SET
    due_at = (SELECT min(due_at) FROM urls WHERE host = new.host AND due_at IS NOT NULL),
    queued = queued + (new.ticket IS NOT NULL) - (old.ticket IS NOT NULL)
  WHERE host = new.host;
END;
CREATE TRIGGER weft.sum_class AFTER UPDATE OF rate_class ON urls WHEN old.rate_class IS NOT new.rate_class BEGIN
  UPDATE rate_classes SET urls = urls - 1 WHERE rate_class = old.rate_class;
  INSERT INTO rate_classes SELECT new.rate_class, 1 WHERE new.rate_class IS NOT NULL
    ON CONFLICT DO UPDATE SET urls = urls + 1;
END;

CREATE TABLE weft.facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

PRAGMA weft.user_version = ${FORMAT};
`;

/** recrawl.sqlite cannot be written for now: the disk is full, or fails as a full one can. */
export class ScheduleDiskError extends UserError {}

function explain(error: unknown, path: string): unknown {
  const fault = error instanceof UserError ? undefined : sqliteFaultOf(error);
  if (!fault) return error;
  if (fault === 'damage') {
    return new UserError(`${path} is damaged. Delete it, and the crawl builds it again from its logs.`);
  }
  const message = `Cannot use ${path} (${messageOf(error)}). Check the folder's permissions and free space.`;
  return fault === 'disk' ? new ScheduleDiskError(message) : new UserError(message);
}

/** A crawl's `recrawl.sqlite`. All in it can be built again from the page logs. */
export const recrawlFileOf = (folder: CrawlFolder): SqliteFile =>
  new SqliteFile(folder, {
    file: RECRAWL_FILE,
    format: FORMAT,
    schema: SCHEMA,
    explain,
    refuseFormat: (format, path) =>
      new UserError(`${path} has format ${format}, and this Weft knows ${FORMAT}. Upgrade Weft.`),
  });
