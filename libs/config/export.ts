import { parseSince, parseTime } from './moment.ts';
import { type OptionTable, repeatable, toggle } from './option.ts';
import { choice, parsedBy, text, textThat, wholeNumber } from './values.ts';

/** What `weft export` takes. The console's export route takes those that name no file. */
export const EXPORT_OPTIONS = {
  format: {
    type: text,
    value: 'FORMAT',
    default: 'jsonl',
    help: 'jsonl, csv, parquet, links, edges, broken-links, seeds, files, mirror, markdown, chunks, warc or wacz.',
  },
  out: { type: text, value: 'PATH', help: 'A file, or a folder for files, mirror and markdown. Else standard output.' },
  overwrite: toggle('Replace what is at --out.'),
  sync: toggle('For markdown and files: keep the folder at --out in step, and touch only what changed.'),
  since: {
    type: textThat(parseSince, 'a cursor or a time'),
    value: 'WHEN',
    help: "Only pages with a new version after this change's cursor, or since a time such as 2026-01-31T08:00 or 24h.",
  },
  at: {
    type: textThat((written) => Number.isFinite(parseTime(written)), 'a time'),
    value: 'TIME',
    help: 'Each page as it was at this time.',
  },
  status: repeatable('STATUS', 'Only this status, such as 200, 4xx or 200-299.'),
  type: repeatable('TYPE', 'Only this media type, such as html, application/pdf or image/*.'),
  host: repeatable('HOST', 'Only this host.'),
  reason: repeatable('REASON', 'Only URLs that failed or were skipped for this reason.'),
  include: repeatable('PATTERN', 'Only URLs that match.'),
  exclude: repeatable('PATTERN', 'No URLs that match.'),
  indexable: toggle('Only successful pages that do not say noindex.'),
  unique: toggle('One page of each group of copies.'),
  skipped: toggle('Skipped URLs too.'),
  text: toggle("Add each page's main text."),
  markdown: toggle("For jsonl and parquet: add each page's main content as Markdown."),
  rows: { type: text, value: 'FIELD', help: 'For csv, jsonl and parquet: a row for each item of this list.' },
  columns: repeatable('A,B', 'For csv, jsonl and parquet: these columns, in this order.'),
  meta: toggle('Add author, dates, canonical, Open Graph, JSON-LD, microdata and signals on use for AI.'),
  chunkSize: {
    type: parsedBy(wholeNumber(100, 10_000_000)),
    value: 'N',
    help: 'For chunks: the most characters in one. 2000 unless given.',
  },
  names: { type: choice('title', 'url'), value: 'KIND', help: 'For files: name them by title, or mirror the url.' },
  select: { type: text, value: 'SELECTOR', help: "For Markdown: the page's main content." },
  remove: repeatable('SELECTOR', 'For Markdown: what to leave out.'),
  relativeLinks: toggle('For markdown: links between exported pages lead to their files.'),
} as const satisfies OptionTable;
