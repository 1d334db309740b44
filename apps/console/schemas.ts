// What the API answers with. The handlers are checked against these, and OpenAPI and the page's types come from them.
import * as z from 'zod';
import { recrawlStatus, webhookStatus } from './recrawl-schemas.ts';

/** The schemas that OpenAPI lists by name. */
export const namedSchemas = z.registry<{ id: string }>();

export const named = <Fields extends z.ZodRawShape>(id: string, fields: Fields): z.ZodObject<Fields> => {
  const schema = z.object(fields);
  namedSchemas.add(schema, { id });
  return schema;
};

const text = z.string();
const count = z.number();
const maybeText = text.nullable();
const maybeCount = count.nullable();
const tally = z.record(text, count);
const pointer = z.object({ file: text, offset: count, length: count });
const kindOfCopy = z.enum(['exact', 'near']);

export const problem = named('Problem', {
  error: text.describe('The cause and the fix, in one line.'),
  mistakes: z.object({ field: text, message: text, line: count.optional() }).array(),
});

export const host = named('Host', {
  host: text,
  queued: count,
  waitsFor: text,
  detail: text,
  until: maybeText,
  gapMs: count,
  responseMs: maybeCount,
});

export const process = named('Process', {
  id: text,
  role: text,
  machine: text,
  pid: count,
  lastBeatAt: text,
  turns: count.optional().describe('The hosts that it is fetching from now.'),
  done: count.optional(),
  pagesPerSecond: count.optional(),
  trouble: text.optional(),
});

const trap = named('Trap', {
  host: text,
  shape: text,
  skipped: count,
  repeats: count.describe('Pages of this shape in a row that gave nothing new.'),
  example: text,
  detail: text,
  pattern: text.describe('Added to the option notTrap, it overrules the verdict.'),
});

export const status = named('Status', {
  name: text,
  state: z.enum(['running', 'paused', 'stopped', 'finished']),
  endedBy: maybeText,
  queued: count,
  active: count,
  fetched: count,
  failed: count,
  skipped: count,
  workers: count,
  pagesPerSecond: count,
  bytes: count,
  elapsedMs: count,
  answered4xx: count,
  cut: count,
  unchanged: count,
  rendered: count,
  needBrowser: count,
  waitingForBrowser: count,
  spilled: count,
  backlog: count,
  seedsFetched: count,
  turnedAway: z.boolean(),
  reasons: z.object({ skipped: tally, failed: tally }),
  traps: trap.array(),
  sitemaps: tally,
  unreadable: tally,
  holdUps: text.array(),
  recrawl: recrawlStatus.nullable(),
  webhook: webhookStatus.optional(),
  hostsWaiting: count,
  hosts: host.array(),
  processes: process.array(),
});

export const listed = named('Listed', {
  name: text,
  status: status.nullable(),
  problem: maybeText.describe('Why there is no status.'),
});

export const point = named('Point', {
  at: count.describe('Milliseconds since 1970.'),
  queued: maybeCount.describe('Null before the console was watching.'),
  fetched: count.describe('A second.'),
  failed: count.describe('A second.'),
  answered4xx: count.describe('A second.'),
});

export const record = named('Record', {
  url: text,
  status: maybeCount,
  outcome: z.enum(['fetched', 'skipped', 'failed']),
  reason: maybeText,
  detail: text.optional(),
  title: maybeText,
  canonical: text.optional(),
  depth: count,
  seed: text,
  via: maybeText,
  anchor: maybeText,
  contentType: maybeText,
  charset: maybeText,
  bytes: count,
  truncated: z.boolean(),
  rendered: z.literal(true).optional(),
  renderCut: z.literal(true).optional(),
  needsBrowser: z.literal(true).optional(),
  unreadable: text.optional(),
  digest: maybeText,
  fetchedAt: maybeText,
  ms: maybeCount,
  location: maybeText,
  warc: pointer.nullable(),
  dom: pointer.optional(),
  screenshot: pointer.optional(),
  change: text.optional().describe('How this version differs from the one before it.'),
  fields: z.record(text, z.unknown()).optional(),
});

export const why = z.union([
  record,
  z.object({ url: text, outcome: z.literal('never-met') }),
  z.object({
    url: text,
    outcome: z.literal('waiting'),
    depth: count,
    via: maybeText,
    attempts: count,
    ahead: count,
    until: maybeText,
    detail: text,
  }),
]);

export const failure = named('Failure', { url: text, reason: text, detail: text, via: maybeText, at: text });

export const index = named('Index', {
  enabled: z.boolean(),
  lagBytes: count.describe('The part of logBytes that is not indexed yet.'),
  logBytes: count.describe("The size of the crawl's records, in its log/ folder."),
});

export const damage = named('Damage', { damage: maybeText.describe('A sentence that names the files, or null.') });

export const hit = named('Hit', {
  url: text,
  title: maybeText,
  snippet: text,
  highlights: z.tuple([count, count]).array().describe('Where the words are in the snippet, in UTF-16 units.'),
  score: count,
  copies: count,
});

export const page = named('Page', {
  record,
  headers: z.tuple([text, text]).array(),
  indexed: z.boolean().describe('If not, it has no text, links or copies.'),
  text: maybeText,
  lang: maybeText,
  description: maybeText,
  error: maybeText,
  linksIn: count,
  linksOut: count,
  copies: count,
});

export const link = named('Link', {
  url: text,
  title: maybeText,
  status: maybeCount,
  outcome: maybeText,
  reason: maybeText,
});

export const copy = named('Copy', { url: text, kind: kindOfCopy });
export const ranked = named('Ranked', { id: text, rank: count, title: maybeText });
export const group = named('Group', { kind: kindOfCopy, size: count, urls: text.array() });

export const verdict = z.enum(['broken', 'unverified']).describe('Unverified: another site would not let Weft look.');

export const brokenLink = named('BrokenLink', {
  url: text,
  status: maybeCount,
  reason: maybeText,
  verdict,
  linkedAs: text.array().describe('The first other addresses whose redirects end here.'),
  isSeed: z.boolean(),
  links: count.describe('How many pages, sitemaps and style sheets link to it.'),
  from: text.array(),
});

export const graph = named('Graph', {
  nodes: z.object({ id: text, pages: count, linksIn: count, linksOut: count, linksWithin: count }).array(),
  edges: z.object({ from: text, to: text, links: count }).array(),
});

export const field = named('Field', {
  key: text,
  help: text,
  kind: z.enum(['text', 'list', 'switch', 'choice', 'tree']).describe('A tree fits only in a crawl file.'),
  choices: text.array(),
  value: maybeText.describe('What one value is, such as HOST.'),
  default: maybeText,
});

export const about = named('About', {
  version: text,
  redis: z.enum(['shared', 'private']),
  options: field.array().describe('The crawl options that a request may set.'),
  plugins: text.array(),
  variables: text.array(),
  allowPrivate: text.array(),
  formats: z.record(text, text),
  formatOptions: z.record(text, text.array()).describe('The keys of the exportOptions that each format takes.'),
  exportOptions: field.array(),
  reasons: z.record(text, text),
});

const queueShape = z.object({
  host: text,
  shape: text,
  band: text,
  count: z.number(),
  examples: text.array(),
  pattern: text.nullable(),
});

export const queue = z.object({
  queued: z.number(),
  isEstimate: z.boolean(),
  shapes: queueShape.array(),
  inOtherShapes: z.number(),
  onOtherHosts: z.number(),
});

export const excludeChange = z.object({ exclude: text.array(), dropped: z.number(), queued: z.number() });

export const limit = z.enum(['max-pages', 'max-time']).describe('What is queued waits until this limit is raised.');

export const options = z.object({
  options: z.record(text, z.unknown()),
  changeable: text.array(),
  revision: text.describe('It changes when any option does.'),
  limit: limit.optional(),
});

export const exportEnding = z.object({
  summary: text.array(),
  count: maybeCount.describe('Of the records, rows or files that it wrote. Null if it failed.'),
  failure: maybeText.describe('Why it did not come to its end.'),
});

export type ApiAbout = z.infer<typeof about>;
export type ApiBrokenLink = z.infer<typeof brokenLink>;
export type ApiCopy = z.infer<typeof copy>;
export type ApiExportEnding = z.infer<typeof exportEnding>;
export type ApiFailure = z.infer<typeof failure>;
export type ApiField = z.infer<typeof field>;
export type ApiGraph = z.infer<typeof graph>;
export type ApiDuplicateGroup = z.infer<typeof group>;
export type ApiHit = z.infer<typeof hit>;
export type ApiHost = z.infer<typeof host>;
export type ApiDamage = z.infer<typeof damage>;
export type ApiIndex = z.infer<typeof index>;
export type ApiLimit = z.infer<typeof limit>;
export type ApiLink = z.infer<typeof link>;
export type ApiListedCrawl = z.infer<typeof listed>;
export type ApiOptions = z.infer<typeof options>;
export type ApiPage = z.infer<typeof page>;
export type ApiRecord = z.infer<typeof record>;
export type ApiPoint = z.infer<typeof point>;
export type ApiProblem = z.infer<typeof problem>;
export type ApiQueue = z.infer<typeof queue>;
export type ApiQueueShape = z.infer<typeof queueShape>;
export type ApiExcludeChange = z.infer<typeof excludeChange>;
export type ApiRanked = z.infer<typeof ranked>;
export type ApiStatus = z.infer<typeof status>;
export type ApiWhy = z.infer<typeof why>;
