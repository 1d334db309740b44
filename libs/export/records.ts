import type { PageRecord } from '../model/index.ts';
import { readStoredContent } from '../storage/index.ts';
import type { ExportJob } from './job.ts';

export const TEXT_KEYS = ['lang', 'description', 'text'] as const;

export type ExportedRecord = PageRecord & { readonly [key in (typeof TEXT_KEYS)[number]]?: string | null };

/** The job's records, with the main text where `text` asks for it. */
export async function* exportedRecords(job: ExportJob): AsyncGenerator<ExportedRecord> {
  for await (const record of job.records()) {
    job.count();
    if (job.options.text) {
      const content = await readStoredContent(job.folder, record, { needs: 'article' });
      yield { ...record, lang: null, description: null, text: null, ...content?.article() };
    } else {
      yield record;
    }
  }
}
