// The flags that belong to one command each.
import { type OptionTable, values } from '../../libs/config/index.ts';

const { choice, listOf, parsedBy, text, wholeNumber, yesOrNo } = values;

const each = (value: string, help: string) => ({ type: listOf(text), value, repeatable: true, help }) as const;
const toggle = (help: string) => ({ type: yesOrNo, default: false, help }) as const;

export const startOptions = {
  fresh: toggle('Start over. What the crawl had stored is kept aside, or with --yes deleted.'),
} as const satisfies OptionTable;

export const retryOptions = {
  reason: each('REASON', 'Only URLs that failed for this reason.'),
  host: each('HOST', 'Only URLs of this host.'),
} as const satisfies OptionTable;

export const exportOptions = {
  format: { type: text, value: 'FORMAT', default: 'jsonl', help: 'jsonl, csv, links, files, markdown, warc or wacz.' },
  out: { type: text, value: 'PATH', help: 'A file, or a folder for files and markdown. Else standard output.' },
  overwrite: toggle('Replace what is at --out.'),
  status: each('STATUS', 'Only this status, such as 200, 4xx or 200-299.'),
  type: each('TYPE', 'Only this media type, such as html, application/pdf or image/*.'),
  host: each('HOST', 'Only this host.'),
  reason: each('REASON', 'Only URLs that failed or were skipped for this reason.'),
  include: each('PATTERN', 'Only URLs that match.'),
  unique: toggle('One page of each group of copies.'),
  skipped: toggle('Skipped URLs too.'),
  text: toggle("Add each page's main text."),
  names: { type: choice('title', 'url'), value: 'KIND', help: 'For files: name them by title, or mirror the url.' },
  select: { type: text, value: 'SELECTOR', help: "For markdown: the page's main content." },
  remove: each('SELECTOR', 'For markdown: what to leave out.'),
} as const satisfies OptionTable;

const top = (fallback: number) =>
  ({ type: parsedBy(wholeNumber(0)), value: 'N', default: fallback, help: 'How many to print; 0 for all.' }) as const;

export const searchOptions = {
  host: { type: text, value: 'HOST', help: 'Only pages of this host.' },
  top: top(10),
} as const satisfies OptionTable;

export const rankOptions = {
  graph: { type: choice('pages', 'hosts'), value: 'GRAPH', default: 'pages', help: 'What to rank: pages or hosts.' },
  top: top(20),
} as const satisfies OptionTable;
