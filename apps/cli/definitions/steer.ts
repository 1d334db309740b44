import { CRAWL_OPTIONS } from '../../../libs/config/index.ts';
import { type Command, command } from '../command.ts';
import { RETRY_OPTIONS } from '../command-options.ts';

const looking = () => import('../commands/look.ts');
const steering = () => import('../commands/steer.ts');
const group = 'Look and steer:';

export const steerCommands: readonly Command[] = [
  command({
    usage: 'list',
    group,
    summary: 'Name the crawls.',
    examples: ['weft list', 'weft list --redis redis://localhost:6379'],
    machine: ['json'],
    load: async () => (await looking()).listNames,
  }),
  command({
    usage: 'status [name]',
    group,
    summary: 'Say how far a crawl is, and what it waits for.',
    examples: ['weft status', 'weft status site --json'],
    machine: ['json'],
    load: async () => (await looking()).showStatus,
  }),
  command({
    usage: 'why <name> <url>',
    group,
    summary: 'Say what became of a URL.',
    examples: ['weft why site https://site.example/missing-page'],
    machine: ['json'],
    load: async () => (await looking()).explainUrl,
  }),
  command({
    usage: 'pause [name]',
    group,
    summary: 'Halt all fetching. The processes stay.',
    examples: ['weft pause site'],
    load: async () => (await steering()).pause,
  }),
  command({
    usage: 'resume [name]',
    group,
    summary: 'Let a paused or stopped crawl go on.',
    examples: ['weft resume site'],
    load: async () => (await steering()).resume,
  }),
  command({
    usage: 'stop [name]',
    group,
    summary: 'End a crawl gently, to be resumed later.',
    examples: ['weft stop site'],
    load: async () => (await steering()).stop,
  }),
  command({
    usage: 'add <name> [url...]',
    group,
    summary: 'Give a crawl more seeds.',
    examples: ['weft add site https://blog.site.example/', 'weft add sites --seeds-file more.csv'],
    options: { seedsFile: CRAWL_OPTIONS.seedsFile, seedsColumn: CRAWL_OPTIONS.seedsColumn },
    machine: ['json'],
    load: async () => (await steering()).add,
  }),
  command({
    usage: 'retry [name]',
    group,
    summary: 'Queue failed URLs again.',
    examples: ['weft retry site', 'weft retry sites --reason timeout --host slow.example'],
    options: RETRY_OPTIONS,
    machine: ['json'],
    load: async () => (await steering()).retry,
  }),
  command({
    usage: 'delete [name]',
    group,
    summary: 'Delete a crawl: its folder and its keys.',
    examples: ['weft delete site', 'weft delete site --yes'],
    machine: ['yes'],
    load: async () => (await steering()).remove,
  }),
];
