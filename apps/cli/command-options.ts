// The options that belong to one command alone.
import {
  CHANGEABLE_OPTIONS,
  CRAWL_OPTIONS,
  moduleContinues,
  type Option,
  type OptionTable,
  parseSince,
  parseTime,
  repeatable,
  toggle,
  values,
} from '../../libs/config/index.ts';

const { choice, parsedBy, text, wholeNumber } = values;

export const START_OPTIONS = {
  fresh: toggle('Start over. What the crawl had stored is kept aside, or with --yes deleted.'),
} as const satisfies OptionTable;

export const COORDINATOR_OPTIONS = {
  ...START_OPTIONS,
  keepRunning: toggle('When this process is stopped, as by a reboot, leave the crawl running for the workers.'),
} as const satisfies OptionTable;

export const CRAWL_COMMAND_OPTIONS = {
  ...START_OPTIONS,
  console: toggle('Serve the web console too, and print its address.'),
} as const satisfies OptionTable;

/** Each has a variable too: WEFT_CONSOLE_PORT and so on. */
export const CONSOLE_OPTIONS = {
  host: {
    type: text,
    value: 'ADDRESS',
    default: '127.0.0.1',
    help: 'Where to listen. Off loopback it needs a token: WEFT_CONSOLE_TOKEN, or one that it makes and prints.',
  },
  port: {
    type: parsedBy(wholeNumber(0, 65_535)),
    value: 'N',
    default: 8420,
    help: 'The port; 0 for any that is free.',
  },
  allowHost: repeatable('NAME', 'Another name by which the console is reached.'),
  allowPrivate: { ...CRAWL_OPTIONS.allowPrivate, help: 'Private addresses that its crawls may fetch.' },
  allowPlugin: { ...repeatable('PLUGIN', 'A plug-in that its crawls may load.'), continues: moduleContinues },
  allowVariable: repeatable('NAME', 'A variable that its crawl files may read.'),
  allowOption: repeatable('KEY', 'A crawl option that it would refuse, such as seedsFile, with any value.'),
} as const satisfies OptionTable;

export const REPLAY_OPTIONS = {
  port: { ...CONSOLE_OPTIONS.port, default: 8421 },
  at: {
    type: parsedBy(parseTime),
    value: 'TIME',
    help: 'Show each page as it was at this time, such as 2026-01-31 or 24h.',
  },
} as const satisfies OptionTable;

export const INIT_OPTIONS = {
  out: {
    type: CRAWL_OPTIONS.config.type,
    value: 'FILE',
    default: 'crawl.yaml',
    help: 'Where to; - is standard output.',
  },
  overwrite: toggle('Replace what is at --out.'),
} as const satisfies OptionTable;

export const RETRY_OPTIONS = {
  reason: repeatable('REASON', 'Only URLs that failed for this reason.'),
  host: repeatable('HOST', 'Only URLs of this host.'),
} as const satisfies OptionTable;

const top = (fallback: number) =>
  ({ type: parsedBy(wholeNumber(0)), value: 'N', default: fallback, help: 'How many to print; 0 for all.' }) as const;

export const QUEUE_OPTIONS = {
  host: { type: text, value: 'HOST', help: 'Only URLs of this host.' },
  match: { type: text, value: 'PATTERN', help: 'Only URLs that match, as a trial of an exclude.' },
  top: top(20),
} as const satisfies OptionTable;

export const EXCLUDE_OPTIONS = {
  undo: toggle('Take these patterns back, and queue the links that they refused.'),
} as const satisfies OptionTable;

/** One that is left out keeps the crawl's value. */
const withoutDefault = <T extends Option>({ default: _, ...option }: T): Omit<T, 'default'> => option;

export const SET_OPTIONS: OptionTable = Object.fromEntries(
  CHANGEABLE_OPTIONS.filter((key) => key !== 'exclude').map((key) => [key, withoutDefault<Option>(CRAWL_OPTIONS[key])]),
);

export const COMPACT_OPTIONS = {
  keepVersions: withoutDefault(CRAWL_OPTIONS.keepVersions),
  keepFor: withoutDefault(CRAWL_OPTIONS.keepFor),
  acceptLoss: toggle('Go on without the log lines that are damaged. They are not missed again.'),
} as const satisfies OptionTable;

export const SEARCH_OPTIONS = {
  host: { type: text, value: 'HOST', help: 'Only pages of this host.' },
  top: top(10),
} as const satisfies OptionTable;

export const REINDEX_OPTIONS = {
  sqlite: toggle('Build the SQLite index of a crawl that is in OpenSearch, for rank, duplicates and links.'),
} as const satisfies OptionTable;

export const RANK_OPTIONS = {
  graph: {
    type: choice('pages', 'hosts', 'fields'),
    value: 'GRAPH',
    default: 'pages',
    help: 'What to rank: pages, hosts, or fields for the edges of the rules.',
  },
  top: top(20),
} as const satisfies OptionTable;

export const CHANGES_OPTIONS = {
  since: {
    type: parsedBy(parseSince),
    value: 'WHEN',
    help: "Only changes after this change's cursor, or since a time such as 2026-01-31T08:00 or 24h.",
  },
  follow: toggle('Wait for more, until Ctrl-C.'),
  noDiff: toggle('List the changes alone, which reads no page.'),
} as const satisfies OptionTable;

export const HISTORY_OPTIONS = {
  diff: toggle('Show how each version differs from the one before it.'),
} as const satisfies OptionTable;

export const DIFF_OPTIONS = {
  content: toggle('Compare the main text and the fields, in place of the bytes.'),
  text: toggle('Compare so, and show how the text differs.'),
  compareField: CRAWL_OPTIONS.compareField,
  compareSelector: CRAWL_OPTIONS.compareSelector,
  compareIgnore: CRAWL_OPTIONS.compareIgnore,
  exitCode: toggle('Exit with 3 if any page was added, changed or is gone.'),
} as const satisfies OptionTable;

export const TRY_OPTIONS = {
  post: {
    type: values.text,
    value: 'BODY',
    help: 'Send a POST with this body: JSON, or a form such as q=lamp&page=2.',
  },
} as const satisfies OptionTable;
