import type { OptionTable } from '../../../libs/config/index.ts';
import { type Command, command, toggle } from '../command.ts';

export const startOptions = {
  fresh: toggle('Start over. What the crawl had stored is kept aside, or with --yes deleted.'),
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
    options: startOptions,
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
];
