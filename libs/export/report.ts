import { UsageError } from '../base/index.ts';
import type { Chunks, ExportJob } from './job.ts';
import { spreadsheet } from './spreadsheet.ts';

/** The options that choose among a crawl's pages. */
export const PAGE_FILTERS = [
  'since',
  'at',
  'status',
  'type',
  'host',
  'reason',
  'include',
  'exclude',
  'indexable',
  'unique',
] as const;

/** A spreadsheet whose rows are not records, so that the filters have nothing to act on. */
export function report<T>(
  job: ExportJob,
  header: readonly string[],
  items: AsyncIterable<T>,
  rowOf: (item: T) => unknown[],
): Chunks {
  const { options } = job;
  const given = PAGE_FILTERS.find((name) => [options[name]].flat().some(Boolean));
  if (given)
    throw new UsageError(`--${given} does not apply to ${options.format}, which is always whole. Leave it out.`);
  async function* rows(): AsyncGenerator<unknown[]> {
    for await (const item of items) {
      options.signal?.throwIfAborted();
      job.count();
      yield rowOf(item);
    }
  }
  return spreadsheet(header, rows());
}
