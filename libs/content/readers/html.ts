import { loadMarkdown, readArticle } from '../article/index.ts';
import { decodeText, readAnchors, readHtml, sniffEncoding } from '../parse/index.ts';
import { type ContentSource, contentTypeOf, lazy, type PageContent } from './content.ts';
import { openMarkup } from './markup.ts';

/** The title is the record's, which the crawl read from the same bytes. */
export function openHtml(source: ContentSource): Omit<PageContent, 'title'> {
  const { body } = source;
  const { url, rendered: keepsRoutes } = source.record;
  const contentType = contentTypeOf(source);
  const encoding = lazy(() => sniffEncoding(body, contentType));
  const html = lazy(() => decodeText(body, encoding().charset));
  const context = lazy(() => ({ url, contentType, encoding: encoding(), agents: [] }));
  const { document } = openMarkup(source);
  return {
    document,
    async metadata() {
      const { readHtmlMetadata } = await import('../metadata/html.ts');
      const tree = await document();
      return tree && { ...readHtmlMetadata(tree), canonical: readHtml(body, context()).canonical ?? null };
    },
    article: lazy(() => readArticle(html())),
    links: ({ assets } = {}) => readHtml(body, { ...context(), assets, keepsRoutes }).links,
    anchors: () => readAnchors(body, context()),
    async markdown(options) {
      const { readMarkdown } = await loadMarkdown();
      return readMarkdown(html(), { url, charset: encoding().charset }, options);
    },
  };
}
