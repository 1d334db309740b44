import { UsageError } from '../errors/index.ts';
import type { OptionTable, Parsed } from './option.ts';
import { choice, parseDuration, parsedBy, text, wholeNumber, within, yesOrNo } from './values.ts';

function redisAddress(written: string): string {
  if (written.startsWith('/')) return `unix://${written}`;
  const url = written.includes('://') ? written : `redis://${written}`;
  if (/^(rediss?|unix):/.test(url) && URL.parse(url)) return url;
  // The value is not repeated, as it may hold a password.
  throw new UsageError('this is not a Redis address. Write it like redis://localhost:6379');
}

/** Options of the machine, not of the crawl. They are never stored. */
export const machineOptions = {
  data: { type: text, value: 'DIR', default: './crawls', help: 'The folder that holds the crawls.' },
  redis: {
    type: parsedBy(redisAddress),
    value: 'URL',
    help: 'A shared Redis: redis://[USER:PASSWORD@]HOST:PORT[/DB], rediss:// for TLS, or the path of a socket.',
  },
  workers: {
    type: parsedBy(wholeNumber(1, 256)),
    value: 'N',
    help: 'Worker processes: by cores for crawl, 1 for worker. For indexer and reindex, threads.',
  },
  concurrency: {
    type: parsedBy(wholeNumber(1, 10_000)),
    value: 'N',
    default: 256,
    help: 'Turns at once in a process.',
  },
  grace: {
    type: parsedBy(within(parseDuration, '0', '1h')),
    value: 'DURATION',
    default: '20s',
    help: 'How long a gentle stop waits for the work in hand.',
  },
  logLevel: {
    type: choice('trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'),
    value: 'LEVEL',
    default: 'info',
    help: 'trace, debug (a line a URL), info, warn, error, fatal or silent.',
  },
  logFormat: {
    type: choice('auto', 'json', 'text'),
    value: 'FORMAT',
    default: 'auto',
    help: 'text, json, or auto: text on a terminal and JSON lines elsewhere.',
  },
  json: { type: yesOrNo, default: false, help: 'Print the result as JSON.' },
  yes: { type: yesOrNo, default: false, help: 'Delete without asking.' },
} as const satisfies OptionTable;

export type Machine = Parsed<typeof machineOptions>;
