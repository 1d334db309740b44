import type { StoredRules } from '../extensions/rules/index.ts';
import type { Chunks, ExportJob } from './job.ts';
import { exportedRecords } from './records.ts';
import { tableOf } from './table/index.ts';

/** What JSON leaves as it is, though a terminal obeys it or a reader takes it for the end of a line. */
const UNSAFE = /[\x7f-\x9f\u2028\u2029]/g;

export const jsonOf = (value: unknown): string =>
  JSON.stringify(value).replace(UNSAFE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);

async function* tableLines(job: ExportJob, { rules }: StoredRules): Chunks {
  const { columns, rows } = await tableOf(job, rules);
  for await (const row of rows) yield `${jsonOf(Object.fromEntries(columns.map(({ name }, at) => [name, row[at]])))}\n`;
}

export async function* write(job: ExportJob, rules: StoredRules): Chunks {
  if (job.options.rows !== undefined || job.options.columns?.length) return yield* tableLines(job, rules);
  for await (const record of exportedRecords(job)) yield `${jsonOf(record)}\n`;
}
