import { resolve } from 'node:path';
import { isCidr, parseNameServer, parseProxy } from '../http/index.ts';
import { compilePattern } from '../scope/index.ts';
import { locale } from './fields.ts';
import { moduleContinues, patternContinues, seedContinues, toEndOfLine } from './lists.ts';
import { login } from './login.ts';
import { checkName } from './name.ts';
import { type OptionTable, type Parsed, parseOptions, type Written } from './option.ts';
import { rules, steers, withLocales } from './rules.ts';
import { isSecretHeader, parseBasicAuth, parseHeader } from './secrets.ts';
import * as values from './values.ts';
import { hasVariable } from './variables.ts';
import { SOFTWARE } from './version.ts';
import { parseWindow } from './window.ts';

const { choice, listOf, orNone, parseDuration, parsedBy, parseSize, text, textThat, wholeNumber, inRange } = values;

const DEFAULT_DEPTH = 100;
const DEFAULT_SEATS = 8;

const patterns = listOf(textThat(compilePattern, 'a pattern'));
const duration = (least: string, most: string) => parsedBy(inRange(parseDuration, least, most));
const hosts = listOf(parsedBy(values.parseHost));

export const CRAWL_OPTIONS = {
  seeds: {
    type: listOf(text),
    value: 'URL',
    repeatable: true,
    continues: seedContinues,
    help: 'Where the crawl starts.',
  },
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
  include: {
    type: patterns,
    value: 'PATTERN',
    repeatable: true,
    continues: patternContinues,
    help: 'Follow only links that match.',
  },
  exclude: {
    type: patterns,
    value: 'PATTERN',
    repeatable: true,
    continues: patternContinues,
    help: 'Follow no link that matches, and drop those that already wait.',
  },
  prefer: {
    type: patterns,
    value: 'PATTERN',
    repeatable: true,
    continues: patternContinues,
    help: "Of a host's waiting URLs, fetch those that match first.",
  },
  defer: {
    type: patterns,
    value: 'PATTERN',
    repeatable: true,
    continues: patternContinues,
    help: "Of a host's waiting URLs, fetch those that match last.",
  },
  maxDepth: {
    type: parsedBy(wholeNumber(0)),
    value: 'N',
    default: DEFAULT_DEPTH,
    help: 'Links to follow from a seed.',
  },
  traps: {
    type: choice('auto', 'off'),
    value: 'MODE',
    default: 'auto',
    help: 'auto learns which URL shapes give nothing new, and skips them; off fetches them all.',
  },
  notTrap: {
    type: patterns,
    value: 'PATTERN',
    repeatable: true,
    continues: patternContinues,
    help: 'Never skip these as traps, and queue those that were.',
  },
  maxPages: { type: orNone(wholeNumber(1)), value: 'N', default: 'none', help: 'End after this many fetched URLs.' },
  maxPagesPerSeed: {
    type: orNone(wholeNumber(1, 1e6)),
    value: 'N',
    default: 'none',
    help: 'Fetch this many successful HTML pages for each seed.',
  },
  maxTime: {
    type: orNone(inRange(parseDuration, '1ms', '3650d')),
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
  assets: { type: values.yesOrNo, default: false, help: 'Also fetch what pages need to display, from any host.' },
  render: {
    type: choice('off', 'auto', 'always'),
    value: 'MODE',
    default: 'off',
    help: "Run pages' scripts in a browser: off, auto (only for pages that need it) or always.",
  },
  waitFor: {
    type: textThat(values.isSelector, 'a CSS selector'),
    value: 'SELECTOR',
    help: 'A rendered page is not done until this CSS selector matches.',
  },
  screenshots: { type: values.yesOrNo, default: false, help: 'Render every page, and keep a picture of it.' },
  external: {
    type: choice('skip', 'check'),
    value: 'MODE',
    default: 'skip',
    help: 'Links that leave the scope: skip them, or check that each answers.',
  },
  failOn: {
    type: listOf(choice('broken-links', 'broken-anchors')),
    value: 'CONDITION',
    repeatable: true,
    help: 'With broken-links, print them at the end and exit with 3. broken-anchors also checks their fragments.',
  },
  baseline: {
    type: parsedBy(checkName),
    value: 'EARLIER',
    help: 'Build on this earlier crawl, and download only what has changed.',
  },
  revisit: {
    type: choice('all', 'seeds'),
    value: 'WHAT',
    default: 'all',
    help: "Of a baseline's URLs, ask again for all, or only for the seeds.",
  },
  delay: {
    type: parsedBy((written) => (written === 'auto' ? 'auto' : inRange(parseDuration, '0', '1d')(written))),
    value: 'DURATION',
    default: 'auto',
    help: 'The pause after a response, before the next request to its host. auto is twice the response time, within 250ms to 10s.',
  },
  hostConcurrency: {
    type: parsedBy(wholeNumber(1, 1000)),
    value: 'N',
    default: 1,
    help: 'Requests at once to one host, across the cluster. Each is followed by its own pause.',
  },
  ipConcurrency: {
    type: parsedBy(wholeNumber(1, 1e6)),
    value: 'N',
    default: DEFAULT_SEATS,
    help: 'Requests at once to one IP address, whatever their hosts.',
  },
  timeout: {
    type: duration('1ms', '1d'),
    value: 'DURATION',
    default: '30s',
    help: 'The deadline for a whole request.',
  },
  maxBodySize: {
    type: parsedBy(inRange(parseSize, '1B', '500MB')),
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
    continues: toEndOfLine,
    help: 'The User-Agent, by default weft/VERSION. Of several, a host always sees the same one.',
  },
  allowPrivate: {
    type: listOf(textThat(isCidr, 'an address range like 10.0.0.0/8')),
    value: 'CIDR',
    repeatable: true,
    help: 'Private addresses that may be fetched.',
  },
  proxy: {
    type: listOf(parsedBy((written) => (hasVariable(written) ? written : parseProxy(written)))),
    value: 'URL',
    repeatable: true,
    secret: true,
    help: 'An http://, https:// or socks5:// proxy. Of several, a host always gets the same one.',
  },
  dns: {
    type: listOf(parsedBy(parseNameServer)),
    value: 'ADDRESS',
    repeatable: true,
    help: "A name server, in place of the system's.",
  },
  block: { type: hosts, value: 'HOST', repeatable: true, help: "Skip this host's URLs, also those that already wait." },
  insecure: { type: hosts, value: 'HOST', repeatable: true, help: "Accept this host's bad certificate." },
  ignoreRobots: {
    type: hosts,
    value: 'HOST',
    repeatable: true,
    help: 'Do not obey robots.txt or nofollow on a host of your own.',
  },
  basicAuth: {
    type: listOf(parsedBy(parseBasicAuth)),
    value: 'USER:PASSWORD',
    repeatable: true,
    secret: true,
    help: "Basic authentication, sent only to the seeds' origin, or to one that is written before it.",
  },
  header: {
    type: listOf(parsedBy(parseHeader)),
    value: 'HEADER',
    repeatable: true,
    secret: true,
    help: '"Name: value", sent only to the seeds\' origin, or to one that is written before it.',
  },
  cookies: { type: text, value: 'FILE', help: "A browser's cookies.txt. Each worker reads it at this path." },
  followActions: {
    type: values.yesOrNo,
    default: false,
    help: 'Also follow links that could change something, such as Delete.',
  },
  plugins: {
    type: listOf(text),
    value: 'MODULE',
    repeatable: true,
    continues: moduleContinues,
    help: 'A plug-in: a file, or a package.',
  },
  unmatched: {
    type: choice('skip', 'follow'),
    value: 'MODE',
    default: 'skip',
    help: 'Where rules have next, follow or enqueue: skip or follow the links that they do not name.',
  },
  compress: { type: choice('gzip', 'none'), value: 'KIND', default: 'gzip', help: 'Of the WARC files: gzip or none.' },
  noIndex: { type: values.yesOrNo, default: false, help: 'Build no search index.' },
} as const satisfies OptionTable;

const SECTION_OPTIONS = {
  login: { type: login, help: 'A form to log in with, or steps in a browser.' },
  locale: { type: locale, help: 'How the site writes numbers and dates, such as de-DE, for fields with a type.' },
  rules: { type: rules, repeatable: true, help: 'What to pick out of pages, and where to go from them.' },
} as const satisfies OptionTable;

const { config: _config, ...storable } = CRAWL_OPTIONS;

/** The keys of a crawl file. */
export const FILE_OPTIONS = { ...storable, ...SECTION_OPTIONS } as const;

const ALL_OPTIONS = { ...CRAWL_OPTIONS, ...SECTION_OPTIONS } as const;

export type CrawlOptions = Written;
export type Settings = Parsed<typeof ALL_OPTIONS>;

export function settingsOf(options: CrawlOptions): Settings {
  const parsed = parseOptions(ALL_OPTIONS, options);
  const settings = { ...parsed, rules: withLocales(parsed.rules, parsed.locale) };
  return settings.userAgent.length > 0 ? settings : { ...settings, userAgent: [SOFTWARE] };
}

/** The requests that one IP address may get at once. The default is raised to --host-concurrency, if that is more. */
export const seatsOf = ({ ipConcurrency, hostConcurrency }: Settings): number =>
  ipConcurrency === DEFAULT_SEATS ? Math.max(ipConcurrency, hostConcurrency) : ipConcurrency;

/** Whether the crawl goes only where its rules send it. */
export const isSteered = ({ rules, unmatched }: Settings): boolean => unmatched === 'skip' && rules.some(steers);

/** Whether sites may take the crawl for one of their users. A plain header such as Accept-Language does not do that. */
export const hasCredentials = ({ login, cookies, basicAuth, header }: Settings): boolean =>
  Boolean(login || cookies) || basicAuth.length > 0 || header.some(({ name }) => isSecretHeader(name));

/** Whether the sitemaps that robots.txt names are read. */
export function readsSitemaps(settings: Settings): boolean {
  const { sitemaps, maxDepth, maxPages, maxPagesPerSeed } = settings;
  if (sitemaps !== 'auto') return sitemaps !== 'off';
  return maxDepth === DEFAULT_DEPTH && maxPages === null && maxPagesPerSeed === null && !isSteered(settings);
}

/** Makes paths absolute, so that they mean the same to a worker or a resume that starts in another folder. */
export function withPathsFrom(base: string, options: CrawlOptions): CrawlOptions {
  const { seedsFile, cookies, plugins } = options;
  const absolute = (path: string): string => (path === '-' || hasVariable(path) ? path : resolve(base, path));
  const moduleOf = (name: string): string => (/^\.|^[^@].*\.[cm]?[jt]s$/.test(name) ? absolute(name) : name);
  return {
    ...options,
    ...(seedsFile !== undefined && { seedsFile: absolute(String(seedsFile)) }),
    ...(cookies !== undefined && { cookies: absolute(String(cookies)) }),
    ...(plugins !== undefined && { plugins: [plugins].flat().map(String).map(moduleOf) }),
  };
}

/** Whether the crawl needs a renderer, for its pages or for its login. */
export const usesBrowser = ({ render, login }: Settings): boolean => render !== 'off' || login?.steps !== undefined;
