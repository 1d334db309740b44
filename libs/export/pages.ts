// The pages behind an export's records.
import type { ContentPart, PageContent } from '../content/readers/index.ts';
import { isSuccess, type PageRecord } from '../model/index.ts';
import { readStoredContent, skipUnreadable } from '../storage/index.ts';
import type { StoredMetadata } from '../storage/metadata/index.ts';
import type { ExportJob } from './job.ts';

/** The records that answered 2xx. Error pages and redirects come only when `status` asks for them. */
export async function* pageRecords(job: ExportJob): AsyncGenerator<PageRecord> {
  for await (const record of job.records()) {
    if (!record.warc) job.leaveOut('no-response');
    else if (isSuccess(record) || job.options.status?.length) yield record;
    else job.leaveOut(record.location ? 'redirect' : 'http-error');
  }
}

/** Those of `pageRecords` whose media type has the part and that can be read, each with its content. */
export async function* pagesWith(
  job: ExportJob,
  part: ContentPart,
): AsyncGenerator<{ record: PageRecord; content: PageContent }> {
  for await (const record of pageRecords(job)) {
    const content = await readStoredContent(job.folder, record, { needs: part }).catch(skipUnreadable(job.folder));
    if (!content || content.unreadable) {
      job.leaveOut(content?.unreadable ?? 'other-type');
      continue;
    }
    if (record.truncated) job.noteIncomplete('cut-off');
    yield { record, content };
  }
}

/** The content of a record that is written whether or not it has any. */
export async function contentOfRecord(job: ExportJob, record: PageRecord): Promise<PageContent | undefined> {
  const content = await readStoredContent(job.folder, record, { needs: 'article' }).catch(skipUnreadable(job.folder));
  if (content?.unreadable) job.noteIncomplete(content.unreadable);
  else if (content && record.truncated) job.noteIncomplete('cut-off');
  return content;
}

/** Undefined unless `meta` is asked for. */
export async function metadataReaderOf({ folder, options }: ExportJob): Promise<StoredMetadata['read'] | undefined> {
  if (!options.meta) return undefined;
  const metadata = await (await import('../storage/metadata/index.ts')).StoredMetadata.of(folder);
  return (record, content) => metadata.read(record, content).catch(skipUnreadable(folder));
}
