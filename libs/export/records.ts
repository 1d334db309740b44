import type { PageMetadata } from '../content/metadata/index.ts';
import type { PageContent } from '../content/readers/index.ts';
import { isSuccess, type PageRecord } from '../model/index.ts';
import type { ExportJob, ExportOptions } from './job.ts';
import { contentOfRecord, metadataReaderOf } from './pages.ts';

export const TEXT_KEYS = ['lang', 'description', 'text'] as const;

/** What a record gains from its body. A key that was asked for is always there, and null where the page lacks it. */
type ContentKeys = { [key in (typeof TEXT_KEYS)[number] | 'markdown']?: string | null };

export type ExportedRecord = PageRecord & Readonly<ContentKeys> & { readonly meta?: PageMetadata | null };

async function contentKeys(content: PageContent | undefined, options: ExportOptions): Promise<ContentKeys> {
  const keys: ContentKeys = {};
  if (options.text) Object.assign(keys, { lang: null, description: null, text: null }, content?.article());
  if (options.markdown) keys.markdown = (await content?.markdown(options))?.markdown ?? null;
  return keys;
}

/** The job's records, with what its options ask of their bodies. */
export async function* exportedRecords(job: ExportJob): AsyncGenerator<ExportedRecord> {
  const { options } = job;
  const needsBodies = options.text || options.markdown || options.meta;
  const readMetadata = await metadataReaderOf(job);
  for await (const record of job.records()) {
    job.count();
    if (!needsBodies) {
      yield record;
      continue;
    }
    const content = await contentOfRecord(job, record);
    yield {
      ...record,
      title: isSuccess(record) && content ? content.title : record.title,
      ...(content?.unreadable && { unreadable: content.unreadable }),
      ...(await contentKeys(content, options)),
      ...(readMetadata && { meta: (await readMetadata(record, content)) ?? null }),
    };
  }
}
