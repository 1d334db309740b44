import { UsageError } from '../base/index.ts';
import type { CrawlFolder } from '../storage/index.ts';
import { checkOutside, type ExportDestination, writeFile, writeFolder } from './destination.ts';
import { recordSelector } from './filter.ts';
import { FORMAT_OPTIONS, FORMATS, type FormatDefinition } from './formats.ts';
import type { ExportJob, ExportOptions } from './job.ts';
import { writeToStream } from './stream.ts';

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
      `--${option} does not apply to ${options.format}. It goes with --format ${takers.join(' or ')}.`,
    );
  }
  return format;
}

/**
 * Writes a crawl's records in a format, and counts the records, rows or files. Wrong options are refused before
 * anything is written. A stream is left open, and its closing early ends the export without an error.
 */
export async function exportCrawl(
  folder: CrawlFolder,
  options: ExportOptions,
  destination: ExportDestination,
): Promise<{ count: number }> {
  const format = formatOf(options);
  const path = 'path' in destination ? destination.path : undefined;
  let count = 0;
  const job: ExportJob = { folder, options, path, records: recordSelector(folder, options), count: () => void count++ };
  if (path !== undefined) await checkOutside(path, folder.path);
  if ('stream' in format) {
    const chunks = (await format.stream()).write(job);
    await ('path' in destination ? writeFile(chunks, destination) : writeToStream(chunks, destination.stream));
  } else {
    if (!('path' in destination)) throw new UsageError(`${options.format} is a folder of files. Name it with --out.`);
    await writeFolder((await format.folder()).write(job), destination);
  }
  return { count };
}
