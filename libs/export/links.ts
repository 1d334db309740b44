import { readHtml } from '../content/index.ts';
import type { Chunks, ExportJob } from './job.ts';
import { holdsHtml, storedPages } from './pages.ts';
import { spreadsheet } from './spreadsheet.ts';

async function* rows(job: ExportJob): AsyncGenerator<string[]> {
  for await (const { record, page } of storedPages(job, holdsHtml)) {
    const { url } = record;
    const contentType = page.headers.get('content-type')?.at(-1);
    for (const link of readHtml(page.content, { url, contentType, agents: [] }).links) {
      job.count();
      yield [url, link.url, link.anchor];
    }
  }
}

export const write = (job: ExportJob): Chunks => spreadsheet(['from', 'to', 'anchor'], rows(job));
