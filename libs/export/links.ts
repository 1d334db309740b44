import type { Chunks, ExportJob } from './job.ts';
import { pagesWith } from './pages.ts';
import { spreadsheet } from './spreadsheet.ts';

async function* rows(job: ExportJob): AsyncGenerator<string[]> {
  for await (const { record, content } of pagesWith(job, 'links')) {
    for (const link of content.links()) {
      job.count();
      yield [record.url, link.url, link.anchor];
    }
  }
}

export const write = (job: ExportJob): Chunks => spreadsheet(['from', 'to', 'anchor'], rows(job));
