import { type Command, command } from '../command.ts';
import { CONSOLE_OPTIONS, COORDINATOR_OPTIONS, CRAWL_COMMAND_OPTIONS } from '../command-options.ts';

const loadCrawl = () => import('../commands/crawl.ts');
const loadServe = () => import('../commands/serve.ts');
const GROUP = 'Run:';

export const RUN_COMMANDS: readonly Command[] = [
  command({
    usage: 'crawl [url...]',
    group: GROUP,
    summary: 'Crawl with the whole cluster on this machine. The same command again resumes.',
    examples: [
      'weft crawl https://site.example/',
      "weft crawl site.example/docs --scope prefix --exclude '*.pdf' --max-pages 500",
      'weft crawl --seeds-file sites.csv --name sites --delay 1s',
    ],
    options: CRAWL_COMMAND_OPTIONS,
    takesCrawlOptions: true,
    machine: ['partitions', 'workers', 'concurrency', 'browser', 'tabs', 'opensearch', 'grace', 'json', 'yes'],
    load: async () => (await loadCrawl()).runCrawl,
  }),
  command({
    usage: 'coordinator [url...]',
    group: GROUP,
    summary: 'Seed a crawl on a shared Redis, or join it, and watch it to its end.',
    examples: ['weft coordinator https://site.example/ --name site --redis redis://localhost:6379'],
    options: COORDINATOR_OPTIONS,
    takesCrawlOptions: true,
    machine: ['partitions', 'opensearch', 'grace', 'json', 'yes'],
    load: async () => (await loadCrawl()).runCoordinator,
  }),
  command({
    usage: 'worker [name]',
    group: GROUP,
    summary: 'Fetch for one crawl until it ends, or for every crawl on a Redis.',
    examples: [
      'weft worker site --redis redis://localhost:6379',
      'weft worker --workers 4 --redis redis://localhost:6379',
    ],
    machine: ['workers', 'concurrency', 'grace'],
    load: async () => (await loadServe()).worker,
  }),
  command({
    usage: 'renderer [name]',
    group: GROUP,
    summary: 'Be a worker with a browser, for one crawl that renders or for all on a Redis.',
    examples: [
      'weft renderer site --redis redis://localhost:6379',
      'weft renderer --tabs 8 --redis redis://localhost:6379',
    ],
    machine: ['browser', 'tabs', 'concurrency', 'grace'],
    load: async () => (await loadServe()).renderer,
  }),
  command({
    usage: 'indexer [name]',
    group: GROUP,
    summary: 'Build the index of one crawl as it runs, or of every crawl on a Redis.',
    examples: ['weft indexer site --redis redis://localhost:6379'],
    machine: ['workers', 'opensearch', 'grace'],
    load: async () => (await loadServe()).indexer,
  }),
  command({
    usage: 'console',
    group: GROUP,
    summary: 'Serve the web console, its HTTP API and /metrics.',
    examples: [
      'weft console',
      'weft console --port 9000 --allow-private 10.0.0.0/8',
      'WEFT_CONSOLE_TOKEN=secret weft console --host 0.0.0.0 --redis redis://localhost:6379',
    ],
    options: CONSOLE_OPTIONS,
    machine: ['partitions', 'workers', 'concurrency', 'browser', 'tabs', 'opensearch', 'grace', 'json'],
    load: async () => (await import('../commands/console.ts')).serve,
  }),
];
