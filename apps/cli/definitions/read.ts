import { EXPORT_OPTIONS } from '../../../libs/config/index.ts';
import { type Command, command } from '../command.ts';
import {
  CHANGES_OPTIONS,
  DIFF_OPTIONS,
  HISTORY_OPTIONS,
  RANK_OPTIONS,
  REINDEX_OPTIONS,
  REPLAY_OPTIONS,
  SEARCH_OPTIONS,
} from '../command-options.ts';

const loadCatalog = () => import('../commands/catalog.ts');
const loadChanges = () => import('../commands/changes.ts');
const GROUP = 'Use the pages:';

export const READ_COMMANDS: readonly Command[] = [
  command({
    usage: 'export [name]',
    group: GROUP,
    summary: 'Write out what a crawl stored, each URL once.',
    examples: [
      'weft export > pages.jsonl',
      'weft export site --format csv --status 4xx --out broken.csv',
      'weft export site --format markdown --out notes/',
      'weft export site --format markdown --sync --out notes/',
    ],
    options: EXPORT_OPTIONS,
    load: async () => (await import('../commands/export.ts')).exportPages,
  }),
  command({
    usage: 'serve [name]',
    group: GROUP,
    summary: 'Browse a crawl offline, with its scripts, styles and redirects.',
    examples: ['weft serve site', 'weft serve site --at 2026-01-31 --port 9000'],
    options: REPLAY_OPTIONS,
    machine: ['json'],
    load: async () => (await import('../commands/replay.ts')).replay,
  }),
  command({
    usage: 'search <name> <query...>',
    group: GROUP,
    summary: "Search a crawl's pages.",
    examples: ['weft search site firewall rules', 'weft search site \'"exact phrase"\' --host docs.site.example'],
    options: SEARCH_OPTIONS,
    machine: ['opensearch', 'json'],
    load: async () => (await loadCatalog()).search,
  }),
  command({
    usage: 'rank [name]',
    group: GROUP,
    summary: "List pages, hosts or the nodes of the rules' graph by PageRank.",
    examples: ['weft rank site', 'weft rank sites --graph hosts --top 0 --json'],
    options: RANK_OPTIONS,
    machine: ['json'],
    load: async () => (await loadCatalog()).rank,
  }),
  command({
    usage: 'duplicates [name]',
    group: GROUP,
    summary: 'List the groups of exact and near copies.',
    examples: ['weft duplicates site', 'weft duplicates site --json'],
    machine: ['json'],
    load: async () => (await loadCatalog()).duplicates,
  }),
  command({
    usage: 'changes [name]',
    group: GROUP,
    summary: 'List the pages that a crawl with --recrawl has found added, changed or gone.',
    examples: ['weft changes site --since 24h', 'weft changes site --follow --json'],
    options: CHANGES_OPTIONS,
    machine: ['json'],
    load: async () => (await loadChanges()).listChanges,
  }),
  command({
    usage: 'history <name> <url>',
    group: GROUP,
    summary: "List a page's versions, and say when it is next due.",
    examples: ['weft history site https://site.example/prices --diff'],
    options: HISTORY_OPTIONS,
    machine: ['json'],
    load: async () => (await loadChanges()).listVersions,
  }),
  command({
    usage: 'diff <earlier> <later>',
    group: GROUP,
    summary: 'List the pages that were added, changed or are gone between two crawls.',
    examples: [
      'weft diff site-1 site-2',
      'weft diff site-1 site-2 --text --exit-code',
      'weft diff site-1 site-2 --json',
    ],
    options: DIFF_OPTIONS,
    machine: ['json'],
    load: async () => (await import('../commands/diff.ts')).diff,
  }),
  command({
    usage: 'reindex [name]',
    group: GROUP,
    summary: "Build a crawl's index anew from its folder.",
    examples: ['weft reindex site', 'weft reindex site --opensearch http://localhost:9200'],
    options: REINDEX_OPTIONS,
    machine: ['workers', 'opensearch'],
    load: async () => (await import('../commands/reindex.ts')).reindex,
  }),
];
