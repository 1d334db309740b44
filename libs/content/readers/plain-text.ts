import { type Article, codeBlock, languageOfScript } from '../article/index.ts';
import { decodeText, sniffEncoding } from '../parse/index.ts';
import { LinkCollector } from '../parse/links.ts';
import { type ContentSource, contentTypeOf, lazy, type PageContent, shortText } from './content.ts';

const LINE_ENDS = /\r\n?|[\f\v\x85]/g;
const OTHER_CONTROLS = /[^\P{Cc}\t\n]/gu;
/** A longer first line is prose or data. */
const MAX_TITLE_LINE = 200;
/** Brackets belong to a URL only in pairs, and Chinese or Japanese punctuation ends one. */
const WRITTEN_URL = /https?:\/\/(?:[^\s<>"`()[\]{}|\\\u2018-\u201f\u3000-\u303f\uff00-\uff20]|\([\w%,.-]*\)){1,8000}/gi;
const SENTENCE_END = /(?<![.,;:!?'*])[.,;:!?'*]+$/;

export function decodePlainText(source: ContentSource): string {
  const { charset } = sniffEncoding(source.body, contentTypeOf(source));
  return decodeText(source.body, charset).replace(LINE_ENDS, '\n').replace(OTHER_CONTROLS, ' ').trimEnd();
}

/** The first line with a letter in it, as a title. */
export function firstLineOf(text: string): string | null {
  const letter = text.search(/\p{L}/u);
  if (letter === -1) return null;
  const start = text.lastIndexOf('\n', letter) + 1;
  const [line = ''] = text.slice(start, start + MAX_TITLE_LINE + 1).split('\n', 1);
  return line.length > MAX_TITLE_LINE ? null : shortText(line.replace(/^#+ /, ''));
}

/** The whole file is the text, with its lines and indents, since they are all the structure that it has. */
export function openPlainText(source: ContentSource): Partial<PageContent> {
  const text = decodePlainText(source);
  const article = lazy((): Article => ({ text, lang: languageOfScript(text) ?? null, description: null }));
  return {
    title: firstLineOf(text),
    article,
    links() {
      const links = new LinkCollector();
      for (const [url] of text.matchAll(WRITTEN_URL)) links.add(url.replace(SENTENCE_END, ''), 'link');
      return links.resolve(source.record.url, 'utf-8').links;
    },
    async markdown() {
      // In a code block the layout survives, and nothing in the text can become markup.
      return { markdown: text && codeBlock(text, 'text'), headings: [], lang: article().lang };
    },
  };
}
