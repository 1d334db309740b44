import { UsageError } from '../base/index.ts';
import type { OptionTable, Parsed } from './option.ts';
import { choice, inRange, parseDuration, parsedBy, text, wholeNumber, yesOrNo } from './values.ts';

function redisAddress(written: string): string {
  if (written.startsWith('/')) return `unix://${written}`;
  const url = written.includes('://') ? written : `redis://${written}`;
  if (/^rediss?\+(sentinel|cluster):/.test(url) || (/^(rediss?|unix):/.test(url) && URL.parse(url))) return url;
  // The value is not repeated, as it may hold a password.
  throw new UsageError('this is not a Redis address. Write it like redis://localhost:6379');
}

function storeAddress(written: string): string {
  const url = written.replace(/\/+$/, '');
  const isPlain = /^s3:\/\/[a-z\d][a-z\d.-]{1,61}[a-z\d](\/[\p{L}\p{M}\p{N}._=-]+)*$/u.test(url);
  if (isPlain && !/\.\.|\/\.(\/|$)/.test(url)) return url;
  // The value is not repeated, as it may hold a secret.
  throw new UsageError(
    "this is not a store's address. Write it like s3://bucket/prefix, with letters, digits and . _ = -",
  );
}

function isPercentEncoded(text: string): boolean {
  try {
    decodeURIComponent(text);
    return true;
  } catch {
    return false;
  }
}

function openSearchAddress(written: string): string {
  const url = /^https?:\/\//i.test(written) ? URL.parse(written) : null;
  // With a bare / ? or # in a password, part of it would pass for the address, which is shown and stored.
  const isPlain = url && !/[?#]/.test(written) && !url.pathname.includes('@');
  if (isPlain && isPercentEncoded(`${url.username}:${url.password}`)) return url.href;
  throw new UsageError(
    'this is not an OpenSearch address. Write it like https://USER:PASSWORD@HOST:9200, with any / ? # % in the password as %2F %3F %23 %25',
  );
}

export const MAX_PARTITIONS = 256;

/** Options of the machine, not of the crawl. They are never stored. */
export const MACHINE_OPTIONS = {
  data: { type: text, value: 'DIR', default: './crawls', help: 'The folder that holds the crawls.' },
  redis: {
    type: parsedBy(redisAddress),
    value: 'URL',
    help: 'A shared Redis: redis://[USER:PASSWORD@]HOST:PORT[/DB], rediss:// for TLS, redis+sentinel://HOST,HOST/NAME, redis+cluster://HOST:PORT,HOST:PORT, or the path of a socket.',
  },
  partitions: {
    type: parsedBy(wholeNumber(1, MAX_PARTITIONS)),
    value: 'N',
    help: 'On a Redis Cluster, the parts that a new crawl is split into: by default two for each primary.',
  },
  store: {
    type: parsedBy(storeAddress),
    value: 'URL',
    help: 'Keep pages in s3://BUCKET/PREFIX, reached by the AWS_* variables. A crawl remembers its store.',
  },
  opensearch: {
    type: parsedBy(openSearchAddress),
    value: 'URL',
    help: 'Index in the OpenSearch at http[s]://[USER:PASSWORD@]HOST:PORT, not in SQLite. A crawl remembers the address alone.',
  },
  workers: {
    type: parsedBy(wholeNumber(1, 256)),
    value: 'N',
    help: 'Worker processes: by cores for crawl, 1 for worker. For indexer and reindex, threads.',
  },
  concurrency: {
    type: parsedBy(wholeNumber(1, 10_000)),
    value: 'N',
    default: 1024,
    help: 'The most pages that one worker process fetches at once.',
  },
  browser: { type: text, value: 'PATH', help: 'The Chromium or Chrome to render with, by default the best one found.' },
  tabs: {
    type: parsedBy(wholeNumber(1, 256)),
    value: 'N',
    default: 4,
    help: 'The most pages that one renderer process renders at once.',
  },
  grace: {
    type: parsedBy(inRange(parseDuration, '0', '1h')),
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

export type MachineSettings = Parsed<typeof MACHINE_OPTIONS>;

export type BrowserSettings = Pick<MachineSettings, 'browser' | 'tabs'>;
