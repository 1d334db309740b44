import { crawlOptions } from '../../libs/config/index.ts';
import { type Command, command } from './command.ts';
import { exportOptions, rankOptions, retryOptions, searchOptions, startOptions } from './command-options.ts';

const [RUN, STEER, READ] = ['Run:', 'Look and steer:', 'Use the pages:'];

const crawling = () => import('./commands/crawl.ts');
const serving = () => import('./commands/serve.ts');
const looking = () => import('./commands/look.ts');
const steering = () => import('./commands/steer.ts');
const reading = () => import('./commands/catalog.ts');

export const commands: readonly Command[] = [
  command({
    usage: 'crawl [url...]',
    group: RUN,
    summary: 'Crawl with the whole cluster on this machine. The same command again resumes.',
    examples: [
      'weft crawl https://site.example/',
      "weft crawl site.example/docs --scope prefix --exclude '*.pdf' --max-pages 500",
      'weft crawl --seeds-file sites.csv --name sites --delay 1s',
    ],
    options: startOptions,
    takesCrawlOptions: true,
    machine: ['workers', 'concurrency', 'grace', 'json', 'yes'],
    load: async () => (await crawling()).crawl,
  }),
  command({
    usage: 'coordinator [url...]',
    group: RUN,
    summary: 'Seed a crawl on a shared Redis, or join it, and watch it to its end.',
    examples: ['weft coordinator https://site.example/ --name site --redis redis://localhost:6379'],
    options: startOptions,
    takesCrawlOptions: true,
    machine: ['grace', 'json', 'yes'],
    load: async () => (await crawling()).coordinator,
  }),
  command({
    usage: 'worker [name]',
    group: RUN,
    summary: 'Fetch for one crawl until it ends, or for every crawl on a Redis.',
    examples: [
      'weft worker site --redis redis://localhost:6379',
      'weft worker --workers 4 --redis redis://localhost:6379',
    ],
    machine: ['workers', 'concurrency', 'grace'],
    load: async () => (await serving()).worker,
  }),
  command({
    usage: 'indexer [name]',
    group: RUN,
    summary: 'Build the index of one crawl as it runs, or of every crawl on a Redis.',
    examples: ['weft indexer site --redis redis://localhost:6379'],
    machine: ['workers', 'grace'],
    load: async () => (await serving()).indexer,
  }),
  command({
    usage: 'list',
    group: STEER,
    summary: 'Name the crawls.',
    examples: ['weft list', 'weft list --redis redis://localhost:6379'],
    machine: ['json'],
    load: async () => (await looking()).list,
  }),
  command({
    usage: 'status [name]',
    group: STEER,
    summary: 'Say how far a crawl is, and what it waits for.',
    examples: ['weft status', 'weft status site --json'],
    machine: ['json'],
    load: async () => (await looking()).status,
  }),
  command({
    usage: 'why <name> <url>',
    group: STEER,
    summary: 'Say what became of a URL.',
    examples: ['weft why site https://site.example/missing-page'],
    machine: ['json'],
    load: async () => (await looking()).why,
  }),
  command({
    usage: 'pause [name]',
    group: STEER,
    summary: 'Halt all fetching. The processes stay.',
    examples: ['weft pause site'],
    load: async () => (await steering()).pause,
  }),
  command({
    usage: 'resume [name]',
    group: STEER,
    summary: 'Let a paused or stopped crawl go on.',
    examples: ['weft resume site'],
    load: async () => (await steering()).resume,
  }),
  command({
    usage: 'stop [name]',
    group: STEER,
    summary: 'End a crawl gently, to be resumed later.',
    examples: ['weft stop site'],
    load: async () => (await steering()).stop,
  }),
  command({
    usage: 'add <name> [url...]',
    group: STEER,
    summary: 'Give a crawl more seeds.',
    examples: ['weft add site https://blog.site.example/', 'weft add sites --seeds-file more.csv'],
    options: { seedsFile: crawlOptions.seedsFile, seedsColumn: crawlOptions.seedsColumn },
    machine: ['json'],
    load: async () => (await steering()).add,
  }),
  command({
    usage: 'retry [name]',
    group: STEER,
    summary: 'Queue failed URLs again.',
    examples: ['weft retry site', 'weft retry sites --reason timeout --host slow.example'],
    options: retryOptions,
    machine: ['json'],
    load: async () => (await steering()).retry,
  }),
  command({
    usage: 'delete [name]',
    group: STEER,
    summary: 'Delete a crawl: its folder and its keys.',
    examples: ['weft delete site', 'weft delete site --yes'],
    machine: ['yes'],
    load: async () => (await steering()).remove,
  }),
  command({
    usage: 'export [name]',
    group: READ,
    summary: 'Write out what a crawl stored, each URL once.',
    examples: [
      'weft export > pages.jsonl',
      'weft export site --format csv --status 4xx --out broken.csv',
      'weft export site --format markdown --out notes/',
    ],
    options: exportOptions,
    load: async () => (await import('./commands/export.ts')).exportPages,
  }),
  command({
    usage: 'search <name> <query...>',
    group: READ,
    summary: "Search a crawl's pages.",
    examples: ['weft search site firewall rules', 'weft search site \'"exact phrase"\' --host docs.site.example'],
    options: searchOptions,
    machine: ['json'],
    load: async () => (await reading()).search,
  }),
  command({
    usage: 'rank [name]',
    group: READ,
    summary: 'List pages or hosts by PageRank.',
    examples: ['weft rank site', 'weft rank sites --graph hosts --top 0 --json'],
    options: rankOptions,
    machine: ['json'],
    load: async () => (await reading()).rank,
  }),
  command({
    usage: 'duplicates [name]',
    group: READ,
    summary: 'List the groups of exact and near copies.',
    examples: ['weft duplicates site', 'weft duplicates site --json'],
    machine: ['json'],
    load: async () => (await reading()).duplicates,
  }),
  command({
    usage: 'reindex [name]',
    group: READ,
    summary: "Build a crawl's index anew from its folder.",
    examples: ['weft reindex site'],
    machine: ['workers'],
    load: async () => (await reading()).reindex,
  }),
];
