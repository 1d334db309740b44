// What is asked of each stored crawl. The release's answers are kept under these file names.

const aboutAny = (name, word) => ({
  'pages.jsonl': `export ${name} --skipped`,
  'pages.csv': `export ${name} --format csv --skipped`,
  'search.jsonl': `search ${name} ${word} --json`,
});

const aboutStopped = (name) => ({ ...aboutAny(name, 'links'), 'seeds.csv': `export ${name} --format seeds` });

export const QUESTIONS = {
  finished: {
    ...aboutAny('finished', 'shallows'),
    'search-chinese.jsonl': 'search finished 防火墙 --json',
    'links.csv': 'export finished --format links',
    'edges.csv': 'export finished --format edges',
    'broken-links.csv': 'export finished --format broken-links',
    'rank.jsonl': 'rank finished --json',
    'duplicates.jsonl': 'duplicates finished --json',
  },
  refreshed: {
    ...aboutAny('refreshed', 'shallows'),
    'text.jsonl': 'export refreshed --text --type html',
    'diff.jsonl': 'diff finished refreshed --json',
  },
  private: aboutStopped('private'),
  shared: aboutStopped('shared'),
};

/** What two runs of one crawl agree on: no times, and no places in files. */
export const outcomesOf = (records) =>
  records
    .map(({ fetchedAt, ms, warc, detail, ...lasting }) => lasting)
    .sort((one, other) => one.url.localeCompare(other.url, 'en'));
