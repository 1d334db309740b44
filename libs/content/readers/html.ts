import { loadMarkdown, readArticle } from '../article/index.ts';
import { decodeText, readAnchors, readHtml, sniffEncoding } from '../parse/index.ts';
import { LinkTap } from '../parse/link-tap.ts';
import { Source } from '../parse/source.ts';
import { type ContentSource, contentTypeOf, lazy, type PageContent } from './content.ts';
import { openMarkup } from './markup.ts';

/** The title is the record's, which the crawl read from the same bytes. */
export function openHtml(source: ContentSource): Omit<PageContent, 'title'> {
  const { body } = source;
  const { url, rendered: keepsRoutes } = source.record;
  const contentType = contentTypeOf(source);
  const encoding = lazy(() => sniffEncoding(body, contentType));
  const scanned = lazy(() => new Source(body, encoding()));
  // A NUL is a gap in the main text, where a `Source` would make U+FFFD of it.
  const html = lazy(() => (body.includes(0) ? decodeText(body, encoding().charset) : scanned()));
  const context = lazy(() => ({ url, contentType, encoding: encoding(), source: scanned(), agents: [] }));
  const tap = lazy(() => new LinkTap(body, { ...context(), keepsRoutes }));
  const { document } = openMarkup(source);
  return {
    document,
    async metadata() {
      const { readHtmlMetadata } = await import('../metadata/html.ts');
      const tree = await document();
      return tree && { ...readHtmlMetadata(tree), canonical: readHtml(body, context()).canonical ?? null };
    },
    article: lazy(() => readArticle(html(), html() === scanned() ? tap() : undefined)),
    links({ assets, urlsOnly } = {}) {
      const options = { assets, keepsRoutes, ignoresAnchors: urlsOnly, ignoresCautions: urlsOnly };
      const tapped = urlsOnly && !assets ? tap().links() : undefined;
      return tapped ?? readHtml(body, { ...context(), ...options }).links;
    },
    anchors: () => readAnchors(body, context()),
    async markdown(options) {
      const { readMarkdown } = await loadMarkdown();
      return readMarkdown(html(), { url, charset: encoding().charset }, options);
    },
  };
}
