import type { Chunks, ExportJob } from './job.ts';
import { exportedRecords } from './records.ts';

/** What JSON leaves as it is, though a terminal obeys it or a reader takes it for the end of a line. */
const UNSAFE = /[\x7f-\x9f\u2028\u2029]/g;

export const jsonOf = (value: unknown): string =>
  JSON.stringify(value).replace(UNSAFE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);

export async function* write(job: ExportJob): Chunks {
  for await (const record of exportedRecords(job)) yield `${jsonOf(record)}\n`;
}
