import { UsageError } from '../base/index.ts';
import { parseTime } from '../config/index.ts';
import { typeToReadAs } from '../content/readers/index.ts';
import { FAIL_REASONS, hostOf, isSuccess, originOf, type PageRecord, SKIP_REASONS } from '../model/index.ts';
import { compilePattern } from '../scope/index.ts';
import type { CrawlFolder, LogLine } from '../storage/index.ts';
import { readRecords, recordOf } from '../storage/index.ts';
import type { ExportOptions, LeftOutReason } from './job.ts';
import { UniquePages } from './unique.ts';

type Test = (record: PageRecord) => boolean;

const TYPE_SYNONYMS = new Map([
  ['html', 'xhtml'],
  ['docx', 'vnd.openxmlformats-officedocument.wordprocessingml.document'],
]);

const invalidValue = (option: string, value: string, fix: string): UsageError =>
  new UsageError(`--${option} cannot be ${JSON.stringify(value)}. ${fix}`);

function statusTest(value: string): Test {
  const range = value
    .replace(/^([1-9])xx$/i, (_, digit) => `${digit}00-${digit}99`)
    .match(/^([1-9]\d\d)(?:-([1-9]\d\d))?$/);
  const low = Number(range?.[1]);
  const high = Number(range?.[2] ?? range?.[1]);
  if (!(low <= high))
    throw invalidValue('status', value, 'Give a status such as 200, a class such as 4xx, or 200-299.');
  return ({ status }) => status !== null && status >= low && status <= high;
}

function typeTest(value: string): Test {
  const [, first, second] = value.toLowerCase().match(/^([\w.+-]+)(?:\/([\w.+-]+|\*))?$/) ?? [];
  if (!first)
    throw invalidValue('type', value, 'Give a media type such as text/html or image/*, or a word such as pdf.');
  const words = [first, TYPE_SYNONYMS.get(first)];
  function matches(type: string | null): boolean {
    if (!type) return false;
    if (second) return second === '*' ? type.startsWith(`${first}/`) : type === `${first}/${second}`;
    return type.split(/[/+]/).some((word) => words.includes(word));
  }
  return (record) => matches(record.contentType) || matches(typeToReadAs(record));
}

function hostTest(value: string): Test {
  const url = /[/?#@*]/.test(value) ? null : URL.parse(`http://${value}`);
  if (!url) throw invalidValue('host', value, 'Give a host name such as example.com, or use --include for a pattern.');
  const host = hostOf(url.href);
  const port = value.match(/:(\d+)$/)?.[1];
  const portOf = (href: string): string =>
    originOf(href).match(/:(\d+)$/)?.[1] ?? (href.startsWith('https:') ? '443' : '80');
  return (record) => hostOf(record.url) === host && (!port || portOf(record.url) === port);
}

function reasonTest(value: string): Test {
  const reasons = Object.keys({ ...SKIP_REASONS, ...FAIL_REASONS });
  if (!reasons.includes(value)) throw invalidValue('reason', value, `The reasons are ${reasons.join(', ')}.`);
  return ({ reason }) => reason === value;
}

function patternTest(pattern: string): Test {
  const matches = compilePattern(pattern);
  return ({ url }) => matches(url);
}

const split = (values: readonly string[] = []): string[] =>
  values.flatMap((value) => value.split(',')).map((value) => value.trim());

/** What a search engine may list: a page that answered 2xx and does not say `noindex`. */
const isIndexable: Test = (record) => isSuccess(record) && !record.noindex && !record.asset && !record.external;

/** The filters that were given, each under the reason of the records that it drops. */
function filtersOf(options: ExportOptions): [LeftOutReason, Test][] {
  const anyOf = (tests: readonly Test[] = []): Test | undefined =>
    tests.length > 0 ? (record) => tests.some((test) => test(record)) : undefined;
  const isExcluded = anyOf(options.exclude?.map(patternTest));
  const filters: [LeftOutReason, Test | undefined][] = [
    ['status', anyOf(split(options.status).map(statusTest))],
    ['type', anyOf(split(options.type).map(typeTest))],
    ['host', anyOf(split(options.host).map(hostTest))],
    ['reason', anyOf(split(options.reason).map(reasonTest))],
    ['include', anyOf(options.include?.map(patternTest))],
    ['exclude', isExcluded && ((record) => !isExcluded(record))],
    ['not-indexable', options.indexable ? isIndexable : undefined],
  ];
  return filters.filter((filter): filter is [LeftOutReason, Test] => filter[1] !== undefined);
}

/** Checks the filters at once, and gives a function that reads the records that pass them. */
export function recordSelector(
  folder: CrawlFolder,
  options: ExportOptions,
  leaveOut: (reason: LeftOutReason, record: PageRecord) => void,
  isFresh: (line: LogLine) => boolean = () => true,
): () => AsyncGenerator<PageRecord> {
  const filters = filtersOf(options);
  const at = options.at === undefined ? undefined : parseTime(options.at);
  const withSkipped = options.skipped || split(options.reason).some((reason) => Object.hasOwn(SKIP_REASONS, reason));

  function reasonToDrop(record: PageRecord): LeftOutReason | undefined {
    if (record.outcome === 'skipped' && !withSkipped) return 'skipped';
    return filters.find(([, passes]) => !passes(record))?.[0];
  }
  async function surveyCopies(): Promise<UniquePages> {
    const unique = new UniquePages(options);
    for await (const line of readRecords(folder, { at })) {
      options.signal?.throwIfAborted();
      if (!reasonToDrop(line)) unique.consider(line);
    }
    return unique;
  }

  return async function* () {
    const unique = options.unique ? await surveyCopies() : undefined;
    for await (const line of readRecords(folder, { refusals: withSkipped, at })) {
      options.signal?.throwIfAborted();
      const reason = reasonToDrop(line);
      if (reason) leaveOut(reason, line);
      else if (unique && !unique.take(line)) leaveOut('copy', line);
      else if (!isFresh(line)) leaveOut('unchanged', line);
      else yield recordOf(line);
    }
  };
}
