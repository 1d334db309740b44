import { hash } from 'node:crypto';
import type { Chunks, ExportJob } from '../job.ts';
import { jsonOf } from '../jsonl.ts';
import { metadataReaderOf, pagesWith } from '../pages.ts';
import { cutMarkdown } from './cut.ts';

const DEFAULT_SIZE = 2000;

/** Gives the ids of one page's chunks. A text that the page repeats gets another id each time. */
function idMaker(url: string): (text: string) => string {
  const repeats = new Map<string, number>();
  return (text) => {
    const digest = hash('sha256', text);
    const earlier = repeats.get(digest) ?? 0;
    repeats.set(digest, earlier + 1);
    return hash('sha256', `${url}\n${earlier}\n${digest}`).slice(0, 32);
  };
}

export async function* write(job: ExportJob): Chunks {
  const { chunkSize = DEFAULT_SIZE } = job.options;
  const readMetadata = await metadataReaderOf(job);
  for await (const { record, content } of pagesWith(job, 'markdown')) {
    const page = await content.markdown(job.options);
    if (!page?.markdown) {
      job.leaveOut('empty');
      continue;
    }
    const { url } = record;
    const about = { title: content.title, lang: page.lang };
    const meta = await readMetadata?.(record, content);
    const idOf = idMaker(url);
    for (const { anchor, headings, text } of cutMarkdown(page, chunkSize)) {
      job.count();
      yield `${jsonOf({ id: idOf(text), url, anchor, ...about, headings, text, meta })}\n`;
    }
  }
}
