import { hash } from 'node:crypto';
import { loadMarkdown } from '../content/article/index.ts';
import type { PageRecord } from '../model/index.ts';
import type { ExportedFile, ExportJob } from './job.ts';
import { jsonOf } from './jsonl.ts';
import { MarkdownLinks, MarkdownNamer } from './markdown-names.ts';
import { pagesWith } from './pages.ts';

const { checkSelectors } = await loadMarkdown();

/** JSON's strings are YAML's too, and no title can break out of one. */
const frontMatter = (values: Record<string, string | null>): string =>
  ['---', ...Object.entries(values).map(([key, value]) => `${key}: ${jsonOf(value)}`), '---'].join('\n');

/** A first pass over the pages, which names their files. */
async function planLinks(job: ExportJob, namer: MarkdownNamer): Promise<MarkdownLinks> {
  const links = new MarkdownLinks();
  async function* records(): AsyncGenerator<PageRecord> {
    for await (const record of job.records()) {
      links.addRedirect(record);
      yield record;
    }
  }
  for await (const { record, content } of pagesWith({ ...job, records }, 'markdown')) {
    links.addPage(record.url, namer.claim(record.url, content));
  }
  return links;
}

export function write(job: ExportJob): AsyncIterable<ExportedFile> {
  checkSelectors(job.options);
  async function* files(): AsyncGenerator<ExportedFile> {
    const namer = new MarkdownNamer(job.keptNames);
    const links = job.options.relativeLinks ? await planLinks(job, namer) : undefined;
    for await (const { record, content } of pagesWith(job, 'markdown')) {
      const { url, fetchedAt, digest } = record;
      // A crawl that still runs may have added pages since the first pass.
      const name = links?.hasPage(url) ? links.nameOf(url) : namer.claim(url, content);
      if (!name) {
        job.leaveOut('index-copy');
        continue;
      }
      const rewriteUrl = links && ((link: string): string => links.rewrite(link, name));
      const page = await content.markdown({ ...job.options, rewriteUrl });
      if (!page) continue;
      job.count();
      yield {
        name,
        content: `${frontMatter({ url, title: content.title, fetchedAt, digest, lang: page.lang })}\n\n${page.markdown}\n`,
        record,
        version: hash('sha256', JSON.stringify([content.title, page.lang, page.markdown])),
      };
    }
  }
  return files();
}
