// The stored bodies behind records.

import { type Article, readArticle } from '../content/article/index.ts';
import { decodeText, isHtml } from '../content/index.ts';
import { isSuccess, type PageRecord } from '../model/index.ts';
import type { CrawlFolder } from '../storage/index.ts';
import { readStoredResponse } from '../storage/index.ts';
import type { ExportJob } from './job.ts';

export const holdsHtml = ({ contentType }: PageRecord): boolean => contentType !== null && isHtml(contentType);

/** The successful pages with their decompressed bodies. Error pages and redirects come only when `status` asks. */
export async function* storedPages(job: ExportJob, wanted: (record: PageRecord) => boolean = () => true) {
  for await (const record of job.records()) {
    if (!(isSuccess(record) || job.options.status?.length) || !wanted(record)) continue;
    const page = await readStoredResponse(job.folder, record);
    if (page) yield { record, page };
  }
}

export const htmlOf = (record: PageRecord, content: Buffer): string => decodeText(content, record.charset ?? 'utf-8');

export async function articleOf(folder: CrawlFolder, record: PageRecord): Promise<Article | undefined> {
  const page = holdsHtml(record) ? await readStoredResponse(folder, record) : undefined;
  return page && readArticle(htmlOf(record, page.content));
}
