/** Stored as SQLite's `user_version`. It also covers how words are split and how signatures are made. */
export const INDEX_FORMAT = 1;

/** A word that no text can hold, by which `words` knows a page's host. */
export const hostWord = (area: number): string => `§${area}`;

/** Every `id`, `source` and `target` of a page is an id of `urls`. docs/index.md says which tables are promised. */
export const SCHEMA = `
CREATE TABLE weft.urls (
  id INTEGER PRIMARY KEY,
  key INTEGER NOT NULL UNIQUE, -- the fingerprint
  url TEXT NOT NULL,
  host_area INTEGER NOT NULL,
  section_area INTEGER NOT NULL
);

CREATE TABLE weft.pages (
  id INTEGER PRIMARY KEY,
  url TEXT NOT NULL,
  host TEXT NOT NULL,
  status INTEGER,
  outcome TEXT NOT NULL,
  reason TEXT,
  title TEXT,
  depth INTEGER,
  content_type TEXT,
  bytes INTEGER,
  digest TEXT,
  fetched_at TEXT,
  redirect INTEGER,
  noindex INTEGER NOT NULL,
  lang TEXT,
  description TEXT,
  error TEXT
);
CREATE INDEX weft.pages_redirecting ON pages (redirect) WHERE redirect IS NOT NULL;
CREATE INDEX weft.pages_broken ON pages (id) WHERE outcome = 'failed' OR status BETWEEN 400 AND 499;

CREATE TABLE weft.texts (id INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE VIRTUAL TABLE weft.words USING fts5 (title, body, extra, tokenize = ascii, content = '', contentless_delete = 1);
INSERT INTO words (words, rank) VALUES ('hashsize', 16000000);

CREATE TABLE weft.links (source INTEGER NOT NULL, target INTEGER NOT NULL, PRIMARY KEY (source, target)) WITHOUT ROWID;
CREATE INDEX weft.links_in ON links (target);

-- An area is a host, whose parent is 0, or a first path section, whose parent is its host.
CREATE TABLE weft.areas (
  id INTEGER PRIMARY KEY,
  parent INTEGER NOT NULL,
  name TEXT NOT NULL,
  pages INTEGER NOT NULL DEFAULT 0,
  UNIQUE (parent, name)
);
CREATE INDEX weft.areas_by_size ON areas (parent, pages DESC);
CREATE TABLE weft.area_links (
  source INTEGER NOT NULL,
  target INTEGER NOT NULL,
  links INTEGER NOT NULL,
  PRIMARY KEY (source, target)
) WITHOUT ROWID;

-- A page's original is the first page with its bytes, and its leader the page that its text was found to resemble.
-- Either may be the page itself; twins and members count the pages that name it so.
CREATE TABLE weft.copies (
  id INTEGER PRIMARY KEY,
  digest TEXT,
  original INTEGER NOT NULL,
  leader INTEGER NOT NULL,
  twins INTEGER NOT NULL DEFAULT 0,
  members INTEGER NOT NULL DEFAULT 0,
  standing INTEGER NOT NULL -- the least represents its group
);
CREATE INDEX weft.copies_originals ON copies (digest) WHERE original = id;
CREATE INDEX weft.copies_by_leader ON copies (leader, standing);
CREATE INDEX weft.copies_exact ON copies (id) WHERE twins > 1;
CREATE INDEX weft.copies_near ON copies (id) WHERE members > twins;
CREATE TABLE weft.signatures (id INTEGER PRIMARY KEY, bands TEXT NOT NULL, sketch BLOB NOT NULL);
CREATE TABLE weft.bands (band INTEGER NOT NULL, leader INTEGER NOT NULL, PRIMARY KEY (band, leader)) WITHOUT ROWID;

CREATE VIEW weft.groups (kind, id, page, standing) AS
  SELECT 'exact', head.id, member.id, member.standing FROM copies head
    JOIN copies member ON member.leader = head.leader AND member.original = head.id WHERE head.twins > 1
  UNION ALL
  SELECT 'near', head.id, member.id, member.standing FROM copies head
    JOIN copies member ON member.leader = head.id WHERE head.members > head.twins;

-- How far each page log is indexed, the line that counts for each URL, and the lines that it hides.
CREATE TABLE weft.logs (file TEXT PRIMARY KEY, offset INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE weft.lines (
  id INTEGER PRIMARY KEY,
  lease TEXT NOT NULL,
  leased_at INTEGER NOT NULL,
  file TEXT NOT NULL,
  start INTEGER NOT NULL,
  end INTEGER NOT NULL
);
CREATE TABLE weft.hidden (
  id INTEGER NOT NULL,
  file TEXT NOT NULL,
  start INTEGER NOT NULL,
  PRIMARY KEY (id, file, start)
) WITHOUT ROWID;
CREATE TABLE weft.voids (lease TEXT PRIMARY KEY) WITHOUT ROWID;

-- It changes whenever pages are taken out, which spoils every batch that an indexer had prepared.
CREATE TABLE weft.epoch (epoch TEXT NOT NULL);
INSERT INTO epoch VALUES (hex(randomblob(8)));

PRAGMA weft.user_version = ${INDEX_FORMAT};
`;
