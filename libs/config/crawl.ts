import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../errors/index.ts';
import { isCidr } from '../guard/index.ts';
import { compilePattern } from '../scope/index.ts';
import { checkName } from './name.ts';
import { defaultsOf, flagOf, type OptionTable, type Parsed, parseOptions, type Written } from './option.ts';
import * as values from './values.ts';
import { software } from './version.ts';
import { parseWindow, withZone } from './window.ts';

const { choice, listOf, orNone, parseDuration, parsedBy, parseSize, text, textThat, wholeNumber, within } = values;

const DEFAULT_DEPTH = 100;

const patterns = listOf(textThat(compilePattern, 'a pattern'));
const duration = (least: string, most: string) => parsedBy(within(parseDuration, least, most));
const hosts = listOf(parsedBy(values.parseHost));

export const crawlOptions = {
  seeds: { type: listOf(text), value: 'URL', repeatable: true, help: 'Where the crawl starts.' },
  seedsFile: { type: text, value: 'FILE', help: 'A list of seeds, plain or CSV; - is standard input.' },
  seedsColumn: { type: text, value: 'COLUMN', help: "The seeds' column in a CSV, by name or number." },
  config: { type: text, value: 'FILE', help: 'The crawl file, YAML or JSON.' },
  name: {
    type: parsedBy(checkName),
    value: 'NAME',
    help: "The crawl's name, by default the first seed's host. {date} becomes today's date.",
  },
  scope: {
    type: choice('prefix', 'host', 'domain', 'all'),
    value: 'SCOPE',
    default: 'host',
    help: 'What a seed covers: prefix, host (with its www. twin), domain or all.',
  },
  include: { type: patterns, value: 'PATTERN', repeatable: true, help: 'Follow only links that match.' },
  exclude: { type: patterns, value: 'PATTERN', repeatable: true, help: 'Follow no link that matches.' },
  maxDepth: {
    type: parsedBy(wholeNumber(0)),
    value: 'N',
    default: DEFAULT_DEPTH,
    help: 'Links to follow from a seed.',
  },
  maxPages: { type: orNone(wholeNumber(1)), value: 'N', default: 'none', help: 'End after this many fetched URLs.' },
  maxTime: {
    type: orNone(within(parseDuration, '1ms', '3650d')),
    value: 'DURATION',
    default: 'none',
    help: 'End after running this long. Pauses and stops do not count.',
  },
  window: {
    type: orNone(parseWindow),
    value: 'HOURS',
    default: 'none',
    help: 'Crawl only in these hours, as in "01:00-06:00 Asia/Shanghai".',
  },
  sitemaps: {
    type: choice('auto', 'on', 'off', 'only'),
    value: 'MODE',
    default: 'auto',
    help: 'on, off, only (follow no links), or auto: on unless a depth or page limit was given.',
  },
  delay: {
    type: parsedBy((written) => (written === 'auto' ? 'auto' : within(parseDuration, '0', '1d')(written))),
    value: 'DURATION',
    default: 'auto',
    help: "From a response to the slot's next request. auto is twice the response time, within 250ms to 10s.",
  },
  hostConcurrency: {
    type: parsedBy(wholeNumber(1, 1000)),
    value: 'N',
    default: 1,
    help: "A host's slots: its requests at once, across the cluster.",
  },
  timeout: {
    type: duration('1ms', '1d'),
    value: 'DURATION',
    default: '30s',
    help: 'The deadline for a whole request.',
  },
  maxBodySize: {
    type: parsedBy(within(parseSize, '1B', '500MB')),
    value: 'SIZE',
    default: '10MB',
    help: 'Cut a body here, before and after decompression.',
  },
  retries: { type: parsedBy(wholeNumber(0, 100)), value: 'N', default: 3, help: 'More tries for a URL that fails.' },
  giveUp: {
    type: duration('0', '30d'),
    value: 'DURATION',
    default: '10m',
    help: 'Give up a host that fails this long.',
  },
  maxCrawlDelay: {
    type: duration('0', '1d'),
    value: 'DURATION',
    default: '60s',
    help: 'Skip a host whose robots.txt asks for a longer delay.',
  },
  userAgent: {
    type: listOf(textThat((agent) => /^[ -~]+$/.test(agent), 'a line of plain ASCII')),
    value: 'TEXT',
    repeatable: true,
    help: 'The User-Agent, by default weft/VERSION. Of several, a host always sees the same one.',
  },
  allowPrivate: {
    type: listOf(textThat(isCidr, 'an address range like 10.0.0.0/8')),
    value: 'CIDR',
    repeatable: true,
    help: 'Private addresses that may be fetched.',
  },
  block: { type: hosts, value: 'HOST', repeatable: true, help: "Skip this host's URLs, also those that already wait." },
  insecure: { type: hosts, value: 'HOST', repeatable: true, help: "Accept this host's bad certificate." },
  ignoreRobots: { type: hosts, value: 'HOST', repeatable: true, help: 'Do not obey robots.txt on a host of your own.' },
  compress: { type: choice('gzip', 'none'), value: 'KIND', default: 'gzip', help: 'Of the WARC files: gzip or none.' },
  noIndex: { type: values.yesOrNo, default: false, help: 'Build no search index.' },
} as const satisfies OptionTable;

export type CrawlOptions = Written;
export type Settings = Parsed<typeof crawlOptions>;

export function settingsOf(options: CrawlOptions): Settings {
  const settings = parseOptions(crawlOptions, options);
  return settings.userAgent.length > 0 ? settings : { ...settings, userAgent: [software] };
}

/** Whether the sitemaps that robots.txt names are read. */
export const readsSitemaps = ({ sitemaps, maxDepth, maxPages }: Settings): boolean =>
  sitemaps === 'auto' ? maxDepth === DEFAULT_DEPTH && maxPages === null : sitemaps !== 'off';

/** These decided what the seen set holds, so a crawl cannot go on under others. */
const FIXED = ['scope', 'include', 'exclude', 'maxDepth'] as const;

/** The options that a crawl runs under from now on: the given ones over the stored ones, less those of one run. */
export function resumeOptions(name: string, stored: CrawlOptions | undefined, given: CrawlOptions): CrawlOptions {
  const { seeds, seedsFile, seedsColumn, config, name: _, ...lasting } = { ...given };
  if (typeof lasting.window === 'string') lasting.window = withZone(lasting.window);
  const options = { ...defaultsOf(crawlOptions), ...stored, ...lasting };
  const [before, after] = [settingsOf(stored ?? options), settingsOf(options)];
  const asSet = (value: unknown): unknown => (Array.isArray(value) ? new Set(value) : value);
  const changed = FIXED.find((key) => !isDeepStrictEqual(asSet(before[key]), asSet(after[key])));
  if (changed) {
    const was = String(before[changed]) ? `${flagOf(changed)} ${before[changed]}` : `no ${flagOf(changed)}`;
    const fix = 'Give another --name for a second crawl, or --fresh to start over';
    throw new UsageError(`The crawl ${name} was started with ${was}, which cannot change. ${fix}.`);
  }
  return options;
}
