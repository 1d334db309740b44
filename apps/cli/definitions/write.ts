import { type Command, command } from '../command.ts';
import { INIT_OPTIONS, TRY_OPTIONS } from '../command-options.ts';

const GROUP = 'Write a crawl file:';

export const WRITE_COMMANDS: readonly Command[] = [
  command({
    usage: 'init [url]',
    group: GROUP,
    summary: 'Write a commented crawl file to start from.',
    examples: ['weft init https://site.example/', 'weft init --out shop.yaml'],
    options: INIT_OPTIONS,
    load: async () => (await import('../commands/init.ts')).init,
  }),
  command({
    usage: 'try <url>',
    group: GROUP,
    summary: "Fetch one page, and show its encoding, its fields and the scope's verdict on each link.",
    examples: ['weft try https://site.example/', 'weft try https://site.example/u/ada/followers --config crawl.yaml'],
    options: TRY_OPTIONS,
    takesCrawlOptions: true,
    machine: ['browser', 'json'],
    load: async () => (await import('../commands/try.ts')).tryPage,
  }),
];
