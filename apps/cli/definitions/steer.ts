import { CRAWL_OPTIONS } from '../../../libs/config/index.ts';
import { type Command, command } from '../command.ts';
import { COMPACT_OPTIONS, EXCLUDE_OPTIONS, QUEUE_OPTIONS, RETRY_OPTIONS, SET_OPTIONS } from '../command-options.ts';

const loadLook = () => import('../commands/look.ts');
const loadSteer = () => import('../commands/steer.ts');
const loadCompact = () => import('../commands/compact.ts');
const GROUP = 'Look and steer:';

export const STEER_COMMANDS: readonly Command[] = [
  command({
    usage: 'list',
    group: GROUP,
    summary: 'Name the crawls, on a terminal with their state, pages, size and date.',
    examples: ['weft list', 'weft list --redis redis://localhost:6379'],
    machine: ['json'],
    load: async () => (await import('../commands/list.ts')).showCrawls,
  }),
  command({
    usage: 'status [name]',
    group: GROUP,
    summary: 'Say how far a crawl is, and what it waits for.',
    examples: ['weft status', 'weft status site --json'],
    machine: ['json'],
    load: async () => (await loadLook()).showStatus,
  }),
  command({
    usage: 'queue [name]',
    group: GROUP,
    summary: 'Show what waits, grouped by the shape of the URLs.',
    examples: ['weft queue site', "weft queue site --match '/calendar/*'"],
    options: QUEUE_OPTIONS,
    machine: ['json'],
    load: async () => (await import('../commands/queue.ts')).showQueue,
  }),
  command({
    usage: 'why <name> <url>',
    group: GROUP,
    summary: 'Say what became of a URL.',
    examples: ['weft why site https://site.example/missing-page'],
    machine: ['json'],
    load: async () => (await loadLook()).explainUrl,
  }),
  command({
    usage: 'pause [name]',
    group: GROUP,
    summary: 'Halt all fetching. The processes stay.',
    examples: ['weft pause site'],
    load: async () => (await loadSteer()).pause,
  }),
  command({
    usage: 'resume [name]',
    group: GROUP,
    summary: 'Let a paused or stopped crawl go on.',
    examples: ['weft resume site'],
    load: async () => (await loadSteer()).resume,
  }),
  command({
    usage: 'stop [name]',
    group: GROUP,
    summary: 'End a crawl gently, to be resumed later.',
    examples: ['weft stop site'],
    load: async () => (await loadSteer()).stop,
  }),
  command({
    usage: 'add <name> [url...]',
    group: GROUP,
    summary: 'Give a crawl more seeds.',
    examples: ['weft add site https://blog.site.example/', 'weft add sites --seeds-file more.csv'],
    options: { seedsFile: CRAWL_OPTIONS.seedsFile, seedsColumn: CRAWL_OPTIONS.seedsColumn },
    machine: ['json'],
    load: async () => (await loadSteer()).add,
  }),
  command({
    usage: 'exclude <name> [pattern...]',
    group: GROUP,
    summary: "Add to a crawl's --exclude and drop what waits, or with no pattern list them.",
    examples: ["weft exclude site '/calendar/*' '*?sort=*'", "weft exclude site '/calendar/*' --undo"],
    options: EXCLUDE_OPTIONS,
    machine: ['json'],
    load: async () => (await loadSteer()).exclude,
  }),
  command({
    usage: 'set [name]',
    group: GROUP,
    summary: "Change a crawl's pace, limits or order, also while it runs.",
    examples: ['weft set site --max-depth 5', "weft set site --prefer '/docs/*' --delay 2s"],
    options: SET_OPTIONS,
    load: async () => (await loadSteer()).set,
  }),
  command({
    usage: 'retry [name]',
    group: GROUP,
    summary: 'Queue failed URLs again.',
    examples: ['weft retry site', 'weft retry sites --reason timeout --host slow.example'],
    options: RETRY_OPTIONS,
    machine: ['json'],
    load: async () => (await loadSteer()).retry,
  }),
  command({
    usage: 'compact [name]',
    group: GROUP,
    summary: "Rewrite a crawl's logs now, and free the space of old versions.",
    examples: ['weft compact site', 'weft compact site --keep-versions 1'],
    options: COMPACT_OPTIONS,
    machine: ['json'],
    load: async () => (await loadCompact()).compact,
  }),
  command({
    usage: 'detach [name]',
    group: GROUP,
    summary: 'Make a crawl whole, so that its baselines can be deleted.',
    examples: ['weft detach site-2'],
    machine: ['json'],
    load: async () => (await loadCompact()).detach,
  }),
  command({
    usage: 'delete [name]',
    group: GROUP,
    summary: 'Delete a crawl: its folder and its keys.',
    examples: ['weft delete site', 'weft delete site --yes'],
    machine: ['opensearch', 'yes'],
    load: async () => (await loadSteer()).remove,
  }),
];
