import { CRAWL_OPTIONS, type OptionTable, values } from '../../../libs/config/index.ts';
import { type Command, command, each, toggle } from '../command.ts';

export const startOptions = {
  fresh: toggle('Start over. What the crawl had stored is kept aside, or with --yes deleted.'),
} as const satisfies OptionTable;

export const crawlCommandOptions = {
  ...startOptions,
  console: toggle('Serve the web console too, and print its address.'),
} as const satisfies OptionTable;

/** Each has a variable too: WEFT_CONSOLE_PORT and so on. */
export const consoleOptions = {
  host: {
    type: values.text,
    value: 'ADDRESS',
    default: '127.0.0.1',
    help: 'Where to listen. Off loopback it needs a token: WEFT_CONSOLE_TOKEN, or one that it makes and prints.',
  },
  port: {
    type: values.parsedBy(values.wholeNumber(0, 65_535)),
    value: 'N',
    default: 8420,
    help: 'The port; 0 for any that is free.',
  },
  allowHost: each('NAME', 'Another name by which the console is reached.'),
  allowPrivate: { ...CRAWL_OPTIONS.allowPrivate, help: 'Private addresses that its crawls may fetch.' },
  allowPlugin: each('PLUGIN', 'A plug-in that its crawls may load.'),
  allowVariable: each('NAME', 'A variable that its crawl files may read.'),
  allowOption: each('KEY', 'A crawl option that it would refuse, such as seedsFile, with any value.'),
} as const satisfies OptionTable;

const crawling = () => import('../commands/crawl.ts');
const serving = () => import('../commands/serve.ts');
const group = 'Run:';

export const runCommands: readonly Command[] = [
  command({
    usage: 'crawl [url...]',
    group,
    summary: 'Crawl with the whole cluster on this machine. The same command again resumes.',
    examples: [
      'weft crawl https://site.example/',
      "weft crawl site.example/docs --scope prefix --exclude '*.pdf' --max-pages 500",
      'weft crawl --seeds-file sites.csv --name sites --delay 1s',
    ],
    options: crawlCommandOptions,
    takesCrawlOptions: true,
    machine: ['workers', 'concurrency', 'grace', 'json', 'yes'],
    load: async () => (await crawling()).crawl,
  }),
  command({
    usage: 'coordinator [url...]',
    group,
    summary: 'Seed a crawl on a shared Redis, or join it, and watch it to its end.',
    examples: ['weft coordinator https://site.example/ --name site --redis redis://localhost:6379'],
    options: startOptions,
    takesCrawlOptions: true,
    machine: ['grace', 'json', 'yes'],
    load: async () => (await crawling()).coordinator,
  }),
  command({
    usage: 'worker [name]',
    group,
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
    group,
    summary: 'Build the index of one crawl as it runs, or of every crawl on a Redis.',
    examples: ['weft indexer site --redis redis://localhost:6379'],
    machine: ['workers', 'grace'],
    load: async () => (await serving()).indexer,
  }),
  command({
    usage: 'console',
    group,
    summary: 'Serve the web console, its HTTP API and /metrics.',
    examples: [
      'weft console',
      'weft console --port 9000 --allow-private 10.0.0.0/8',
      'WEFT_CONSOLE_TOKEN=secret weft console --host 0.0.0.0 --redis redis://localhost:6379',
    ],
    options: consoleOptions,
    machine: ['workers', 'concurrency', 'grace', 'json'],
    load: async () => (await import('../commands/console.ts')).serve,
  }),
];
