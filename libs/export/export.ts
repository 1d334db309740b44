import { UsageError } from '../base/index.ts';
import { flagOf, parseSince, parseTime } from '../config/index.ts';
import { loadMarkdown } from '../content/article/index.ts';
import { type CrawlFolder, readCompaction, throwIfDamaged } from '../storage/index.ts';
import { checkOutside, type ExportDestination, writeFile, writeFolder } from './destination.ts';
import { recordSelector } from './filter.ts';
import { FORMAT_OPTIONS, FORMATS, type FormatDefinition } from './formats.ts';
import type { ExportJob, ExportOptions } from './job.ts';
import type { Freshness } from './since.ts';
import { writeToStream } from './stream.ts';
import type { ExportSummary } from './summary.ts';

const FORMATS_BY_NAME = new Map<string, FormatDefinition>(Object.entries(FORMATS));

function formatOf(options: ExportOptions): FormatDefinition {
  const format = FORMATS_BY_NAME.get(options.format);
  if (!format) {
    const names = [...FORMATS_BY_NAME.keys()].join(', ');
    throw new UsageError(`There is no format ${JSON.stringify(options.format)}. Choose one of ${names}.`);
  }
  for (const option of FORMAT_OPTIONS) {
    const value = options[option];
    const given = Array.isArray(value) ? value.length > 0 : value !== undefined && value !== false;
    if (!given || format.takes?.includes(option)) continue;
    const takers = [...FORMATS_BY_NAME].filter(([, { takes }]) => takes?.includes(option)).map(([name]) => name);
    throw new UsageError(
      `${flagOf(option)} does not apply to ${options.format}. It goes with --format ${takers.join(' or ')}.`,
    );
  }
  if (options.sync && (options.since ?? options.at) !== undefined) {
    throw new UsageError('--sync finds what has changed by itself, up to now. Leave out --since and --at.');
  }
  return format;
}

/** Selectors choose what becomes Markdown, which a format of records has only on request. */
async function checkSelectorsOf(options: ExportOptions, format: FormatDefinition): Promise<void> {
  if (options.select === undefined && !options.remove?.length) return;
  if (format.takes?.includes('markdown') && !options.markdown) {
    throw new UsageError(`--select and --remove shape Markdown, which ${options.format} has only with --markdown.`);
  }
  (await loadMarkdown()).checkSelectors(options);
}

async function freshnessFor(folder: CrawlFolder, { since }: ExportOptions): Promise<Freshness | undefined> {
  if (since === undefined) return undefined;
  return (await import('./since.ts')).freshnessOf(folder, parseSince(since));
}

async function noteDroppedVersions(folder: CrawlFolder, at: number, summary: ExportSummary): Promise<void> {
  const { historyWholeSince } = await readCompaction(folder);
  if (at < historyWholeSince) summary.historyWholeSince = new Date(historyWholeSince).toISOString();
}

function jobOf(
  folder: CrawlFolder,
  options: ExportOptions,
  path: string | undefined,
  summary: ExportSummary,
  freshness: Freshness | undefined,
): ExportJob {
  const leaveOut: ExportJob['leaveOut'] = (reason) => {
    summary.leftOut[reason] = (summary.leftOut[reason] ?? 0) + 1;
  };
  const select = recordSelector(folder, options, leaveOut, freshness?.isFresh);
  return {
    folder,
    options,
    path,
    records() {
      // A format may read the records twice, and only its last pass counts.
      summary.leftOut = {};
      summary.incomplete = {};
      return select();
    },
    count: () => void summary.count++,
    leaveOut,
    noteIncomplete(reason) {
      summary.incomplete[reason] = (summary.incomplete[reason] ?? 0) + 1;
    },
  };
}

/**
 * Writes a crawl's records in a format, and says what it wrote and left out. Wrong options are refused before
 * anything is written. A stream is left open, and its closing early ends the export without an error.
 * Damage to the crawl's files is thrown last, when all that is readable has been written.
 */
export async function exportCrawl(
  folder: CrawlFolder,
  options: ExportOptions,
  destination: ExportDestination,
): Promise<ExportSummary> {
  const format = formatOf(options);
  const path = 'path' in destination ? destination.path : undefined;
  const summary: ExportSummary = { count: 0, leftOut: {}, incomplete: {} };
  const freshness = await freshnessFor(folder, options);
  if (freshness?.cursor !== undefined) summary.cursor = freshness.cursor;
  const job = jobOf(folder, options, path, summary, freshness);
  await checkSelectorsOf(options, format);
  if (path !== undefined) await checkOutside(path, folder.path);
  if ('stream' in format) {
    const chunks = (await format.stream()).write(job);
    if ('path' in destination) await writeFile(chunks, destination);
    else if (!(await writeToStream(chunks, destination.stream))) summary.hasReaderLeft = true;
  } else {
    if (!('path' in destination)) throw new UsageError(`${options.format} is a folder of files. Name it with --out.`);
    const { write } = await format.folder();
    if (options.sync) {
      summary.synced = await (await import('./sync/index.ts')).syncFolder(job, write, destination);
      summary.count = summary.synced.added + summary.synced.changed;
    } else await writeFolder(write(job), destination);
  }
  if (options.at !== undefined) await noteDroppedVersions(folder, parseTime(options.at), summary);
  throwIfDamaged(folder);
  return summary;
}
