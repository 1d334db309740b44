import { type OptionTable, values } from '../../../libs/config/index.ts';
import { type Command, command, each, toggle } from '../command.ts';

const { choice, parsedBy, text, wholeNumber } = values;

export const exportOptions = {
  format: {
    type: text,
    value: 'FORMAT',
    default: 'jsonl',
    help: 'jsonl, csv, links, edges, broken-links, seeds, files, markdown, warc or wacz.',
  },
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
  graph: {
    type: choice('pages', 'hosts', 'fields'),
    value: 'GRAPH',
    default: 'pages',
    help: 'What to rank: pages, hosts, or fields for the edges of the rules.',
  },
  top: top(20),
} as const satisfies OptionTable;

const reading = () => import('../commands/catalog.ts');
const group = 'Use the pages:';

export const readCommands: readonly Command[] = [
  command({
    usage: 'export [name]',
    group,
    summary: 'Write out what a crawl stored, each URL once.',
    examples: [
      'weft export > pages.jsonl',
      'weft export site --format csv --status 4xx --out broken.csv',
      'weft export site --format markdown --out notes/',
    ],
    options: exportOptions,
    load: async () => (await import('../commands/export.ts')).exportPages,
  }),
  command({
    usage: 'search <name> <query...>',
    group,
    summary: "Search a crawl's pages.",
    examples: ['weft search site firewall rules', 'weft search site \'"exact phrase"\' --host docs.site.example'],
    options: searchOptions,
    machine: ['json'],
    load: async () => (await reading()).search,
  }),
  command({
    usage: 'rank [name]',
    group,
    summary: "List pages, hosts or the nodes of the rules' graph by PageRank.",
    examples: ['weft rank site', 'weft rank sites --graph hosts --top 0 --json'],
    options: rankOptions,
    machine: ['json'],
    load: async () => (await reading()).rank,
  }),
  command({
    usage: 'duplicates [name]',
    group,
    summary: 'List the groups of exact and near copies.',
    examples: ['weft duplicates site', 'weft duplicates site --json'],
    machine: ['json'],
    load: async () => (await reading()).duplicates,
  }),
  command({
    usage: 'diff <earlier> <later>',
    group,
    summary: 'List the pages that were added, changed or are gone between two crawls.',
    examples: ['weft diff site-1 site-2', 'weft diff site-1 site-2 --json'],
    machine: ['json'],
    load: async () => (await import('../commands/diff.ts')).diff,
  }),
  command({
    usage: 'reindex [name]',
    group,
    summary: "Build a crawl's index anew from its folder.",
    examples: ['weft reindex site'],
    machine: ['workers'],
    load: async () => (await reading()).reindex,
  }),
];
