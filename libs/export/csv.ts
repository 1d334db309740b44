import type { StoredRules } from '../extensions/rules/index.ts';
import type { Chunks, ExportJob } from './job.ts';
import { spreadsheet } from './spreadsheet.ts';
import { tableOf } from './table/index.ts';

export async function* write(job: ExportJob, { rules }: StoredRules): Chunks {
  const { columns, rows } = await tableOf(job, rules);
  const header = columns.map(({ name }) => name);
  yield* spreadsheet(header, rows);
}
