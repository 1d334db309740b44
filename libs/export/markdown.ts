import { loadMarkdown } from '../content/article/index.ts';
import type { ExportedFile, ExportJob } from './job.ts';
import { jsonOf } from './jsonl.ts';
import { FileNamer } from './names.ts';
import { holdsHtml, htmlOf, storedPages } from './pages.ts';

const { markdownReader } = await loadMarkdown();

/** JSON's strings are YAML's too, and no title can break out of one. */
const frontMatter = (values: Record<string, string | null>): string =>
  ['---', ...Object.entries(values).map(([key, value]) => `${key}: ${jsonOf(value)}`), '---'].join('\n');

export function write(job: ExportJob): AsyncIterable<ExportedFile> {
  const readMarkdown = markdownReader(job.options);
  async function* files(): AsyncGenerator<ExportedFile> {
    const namer = new FileNamer();
    for await (const { record, page } of storedPages(job, holdsHtml)) {
      const { url, title, fetchedAt, digest, charset } = record;
      const { markdown, lang } = readMarkdown(htmlOf(record, page.content), url, charset ?? undefined);
      job.count();
      yield {
        name: namer.claimUrl(url, '.md', /\.x?html?$/i),
        content: `${frontMatter({ url, title, fetchedAt, digest, lang })}\n\n${markdown}\n`,
      };
    }
  }
  return files();
}
