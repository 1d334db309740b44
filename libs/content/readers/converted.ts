// PDF, Word and Markdown files. Each becomes HTML, and is then read as a page of which nothing is left out.
import { type Article, languageOfScript, languageTag, readWholeText } from '../article/index.ts';
import { type ConvertedDocument, convertDocument, type DocumentFormat } from '../convert/index.ts';
import { type ContentReader, type ContentSource, lazy, type PageContent, shortText } from './content.ts';
import { MAX_DOCUMENT_BYTES } from './document-type.ts';
import { openHtml } from './html.ts';
import { decodePlainText, firstLineOf } from './plain-text.ts';

/** An element that no stray end tag in a Markdown file closes. */
const ROOT = 'weft-document';
const UTF8_HTML = new Map([['content-type', ['text/html; charset=utf-8']]]);
/** A document with no title of its own is named after what stands this near to its start. */
const TITLE_SAMPLE = 20_000;

function titleOf({ title = '', html }: ConvertedDocument): string | null {
  const start = html.slice(0, TITLE_SAMPLE);
  const [heading = ''] = /<h1[\s>].*?(?:<\/h1>|$)/is.exec(start) ?? [];
  return shortText(title) ?? shortText(readWholeText(heading)) ?? firstLineOf(readWholeText(start));
}

function contentOf(source: ContentSource, document: ConvertedDocument): Partial<PageContent> {
  const html = `<${ROOT}>${document.html}`;
  const page = lazy(() => openHtml({ record: source.record, headers: UTF8_HTML, body: Buffer.from(html) }));
  const article = lazy((): Article => {
    const text = readWholeText(html);
    // The script comes first, since the language in a file's properties is often just that of the program.
    const lang = languageOfScript(text) ?? languageTag(document.lang) ?? null;
    return { text, lang, description: shortText(document.description) };
  });
  return {
    title: titleOf(document),
    article,
    links: (options) => page().links(options),
    async markdown(options) {
      const whole = await page().markdown({ ...options, select: ROOT, remove: [] });
      return whole && { ...whole, lang: article().lang };
    },
    metadata: async () => ({
      author: shortText(document.author),
      published: shortText(document.published),
      modified: shortText(document.modified),
    }),
  };
}

export const converterOf =
  (format: DocumentFormat): ContentReader =>
  async (source) => {
    const isText = format === 'markdown';
    // The other formats keep their table of contents at their end.
    if (source.record.truncated && !isText) return { unreadable: 'cut-off' };
    if (source.body.length >= MAX_DOCUMENT_BYTES) return { unreadable: 'too-large' };
    const bytes = isText ? Buffer.from(decodePlainText(source)) : source.body;
    const conversion = await convertDocument({ format, bytes, linksOnly: source.linksOnly });
    return 'unreadable' in conversion ? conversion : contentOf(source, conversion);
  };
