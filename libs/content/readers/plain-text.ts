import { type Article, codeBlock, languageOfScript } from '../article/index.ts';
import { decodeText, sniffEncoding } from '../parse/index.ts';
import { type ContentSource, contentTypeOf, lazy, type PageContent } from './content.ts';

const LINE_ENDS = /\r\n?|[\f\v\x85]/g;
const OTHER_CONTROLS = /[^\P{Cc}\t\n]/gu;

/** The whole file is the text, with its lines and indents, since they are all the structure that it has. */
export function openPlainText(source: ContentSource): Pick<PageContent, 'article' | 'markdown'> {
  const article = lazy((): Article => {
    const { charset } = sniffEncoding(source.body, contentTypeOf(source));
    const text = decodeText(source.body, charset).replace(LINE_ENDS, '\n').replace(OTHER_CONTROLS, ' ').trimEnd();
    return { text, lang: languageOfScript(text) ?? null, description: null };
  });
  return {
    article,
    async markdown() {
      const { text, lang } = article();
      // In a code block the layout survives, and nothing in the text can become markup.
      return { markdown: text && codeBlock(text, 'text'), headings: [], lang };
    },
  };
}
