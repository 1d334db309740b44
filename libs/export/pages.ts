// The pages behind an export's records.
import type { ContentPart, PageContent } from '../content/readers/index.ts';
import { isSuccess, type PageRecord } from '../model/index.ts';
import { readStoredContent } from '../storage/index.ts';
import type { ExportJob } from './job.ts';

/** The records that answered 2xx. Error pages and redirects come only when `status` asks for them. */
export async function* pageRecords(job: ExportJob): AsyncGenerator<PageRecord> {
  for await (const record of job.records()) {
    if (isSuccess(record) || job.options.status?.length) yield record;
  }
}

/** Those of `pageRecords` whose media type has the part, each with its content. */
export async function* pagesWith(
  job: ExportJob,
  part: ContentPart,
): AsyncGenerator<{ record: PageRecord; content: PageContent }> {
  for await (const record of pageRecords(job)) {
    const content = await readStoredContent(job.folder, record, { needs: part });
    if (content) yield { record, content };
  }
}
