import { messageOf } from '../../base/index.ts';
import { type Article, readArticle } from '../../content/article/index.ts';
import { decodeText, isHtml, readHtml } from '../../content/index.ts';
import { isHttp, isSuccess } from '../../model/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';
import { type LogLine, readStoredResponse, storeTroubleOf } from '../../storage/index.ts';
import { type Signature, signatureOf } from '../duplicates/index.ts';
import { isJapanese, splitWords } from '../words/index.ts';

/** These bound what one page can cost the index. */
const MAX_CONTENT = 16 * 1024 * 1024;
const MAX_TEXT = 1_000_000;
const READS_AT_ONCE = 8;

/** The columns of `words`. */
export type PageWords = Readonly<Record<'title' | 'body' | 'extra', string>>;

/** What the index takes from a page's body. */
export interface PageAnalysis {
  readonly links: readonly string[];
  readonly article?: Article;
  readonly words?: PageWords;
  readonly signature?: Signature;
  /** Why the body could not be read. */
  readonly error?: string;
}

function analyseText(title: string, whole: Article): Omit<PageAnalysis, 'links'> {
  const article = { ...whole, text: whole.text.slice(0, MAX_TEXT) };
  const japanese = isJapanese(title + article.text);
  const head = splitWords(title, japanese);
  const body = splitWords(article.text, japanese);
  const about = splitWords(article.description ?? '', japanese);
  const words = {
    title: `${head.words} ${head.parts}`,
    body: body.words,
    extra: `${about.words} ${about.parts} ${body.parts}`,
  };
  return { article, words, signature: signatureOf(body.words) };
}

async function analyseBody(folder: CrawlFolder, line: LogLine): Promise<PageAnalysis> {
  const { url, title, charset, contentType } = line;
  const html = isHtml(contentType);
  const hasText = line.kind === 'page' && isSuccess(line) && (html || contentType === 'text/plain');
  const page = hasText ? await readStoredResponse(folder, line, MAX_CONTENT) : undefined;
  if (!page) return { links: [] };
  if (!html) {
    const text = decodeText(page.content, charset ?? 'utf-8');
    return { links: [], ...analyseText(title ?? '', { text, lang: null, description: null }) };
  }
  const { links, encoding } = readHtml(page.content, {
    url,
    contentType: page.headers.get('content-type')?.at(-1),
    agents: [],
  });
  return {
    links: [...new Set(links.map((link) => link.url))].filter(isHttp),
    ...analyseText(title ?? '', readArticle(decodeText(page.content, encoding.charset))),
  };
}

/** A page that cannot be read is still a page. Only a store's trouble rejects, as that is no fault of the page. */
const analysePage = (folder: CrawlFolder, line: LogLine): Promise<PageAnalysis> =>
  analyseBody(folder, line).catch((error: unknown) => {
    if (storeTroubleOf(error)) throw error;
    return { links: [], error: messageOf(error) };
  });

/** Once `stopped`, it leaves the rest out. */
export async function analysePages(
  folder: CrawlFolder,
  lines: readonly LogLine[],
  stopped = () => false,
): Promise<PageAnalysis[]> {
  const analyses: PageAnalysis[] = [];
  for (let from = 0; from < lines.length && !stopped(); from += READS_AT_ONCE) {
    analyses.push(
      ...(await Promise.all(lines.slice(from, from + READS_AT_ONCE).map((line) => analysePage(folder, line)))),
    );
  }
  return analyses;
}
