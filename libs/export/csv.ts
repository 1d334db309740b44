import type { Chunks, ExportJob } from './job.ts';
import { exportedRecords, TEXT_KEYS } from './records.ts';
import { spreadsheet } from './spreadsheet.ts';

// biome-ignore format: a list reads better than a column
const KEYS = [
  'url', 'status', 'outcome', 'reason', 'title', 'depth', 'seed', 'via', 'anchor', 'contentType', 'charset', 'bytes',
  'truncated', 'digest', 'fetchedAt', 'ms', 'location', 'detail',
] as const;
const WARC_COLUMNS = ['warc.file', 'warc.offset', 'warc.length'];
const PREFIX = 'fields.';

/** The text's columns count even without `text`, so that a field's column has one name in every export. */
const BUILT_IN = new Set<string>([...KEYS, ...WARC_COLUMNS, ...TEXT_KEYS]);

const columnOf = (field: string): string => (BUILT_IN.has(field) || field.startsWith(PREFIX) ? PREFIX + field : field);

async function fieldNames(job: ExportJob): Promise<string[]> {
  const names = new Set<string>();
  for await (const { fields } of job.records()) for (const name in fields) names.add(name);
  return [...names];
}

export async function* write(job: ExportJob): Chunks {
  const names = await fieldNames(job);
  const texts = job.options.text ? TEXT_KEYS : [];
  async function* rows(): AsyncGenerator<unknown[]> {
    for await (const record of exportedRecords(job)) {
      const { warc, fields = {} } = record;
      yield [
        ...KEYS.map((key) => record[key]),
        warc?.file,
        warc?.offset,
        warc?.length,
        ...names.map((name) => (Object.hasOwn(fields, name) ? fields[name] : null)),
        ...texts.map((key) => record[key]),
      ];
    }
  }
  yield* spreadsheet([...KEYS, ...WARC_COLUMNS, ...names.map(columnOf), ...texts], rows());
}
