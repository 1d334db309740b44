import { loadMarkdown } from '../content/article/index.ts';
import type { ExportedFile, ExportJob } from './job.ts';
import { jsonOf } from './jsonl.ts';
import { FileNamer } from './names.ts';
import { pagesWith } from './pages.ts';

const { checkSelectors } = await loadMarkdown();

/** JSON's strings are YAML's too, and no title can break out of one. */
const frontMatter = (values: Record<string, string | null>): string =>
  ['---', ...Object.entries(values).map(([key, value]) => `${key}: ${jsonOf(value)}`), '---'].join('\n');

export function write(job: ExportJob): AsyncIterable<ExportedFile> {
  checkSelectors(job.options);
  async function* files(): AsyncGenerator<ExportedFile> {
    const namer = new FileNamer();
    for await (const { record, content } of pagesWith(job, 'markdown')) {
      const page = await content.markdown(job.options);
      if (!page) continue;
      const { url, fetchedAt, digest } = record;
      job.count();
      yield {
        name: namer.claimUrl(url, '.md', /\.x?html?$/i),
        content: `${frontMatter({ url, title: content.title, fetchedAt, digest, lang: page.lang })}\n\n${page.markdown}\n`,
      };
    }
  }
  return files();
}
