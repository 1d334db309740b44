import { messageOf } from '../../base/index.ts';
import type { Article } from '../../content/article/index.ts';
import type { BodyMetadata } from '../../content/metadata/index.ts';
import type { PageContent } from '../../content/readers/index.ts';
import { isHttp, isSuccess, UNREADABLE_REASONS } from '../../model/index.ts';
import {
  type CrawlFolder,
  type Damage,
  type LogLine,
  readStoredContent,
  StoreError,
  UnreadableRecord,
} from '../../storage/index.ts';
import { type Signature, signatureOf } from '../duplicates/index.ts';
import { isJapanese, splitWords } from '../words/index.ts';

/** These bound what one page can cost the index. */
const MAX_BODY_BYTES = 16 * 1024 * 1024;
const MAX_TEXT_LENGTH = 1_000_000;
const READS_AT_ONCE = 8;

/** The columns of `words`. */
export type PageWords = Readonly<Record<'title' | 'body' | 'extra', string>>;

/** The part of a page that an index keeps besides its text. */
export type ExtraPart = 'links' | 'metadata';

/** What the index takes from a page's body. */
export interface PageAnalysis {
  readonly links?: readonly string[];
  readonly metadata?: Omit<BodyMetadata, 'tags'>;
  /** A document that an earlier version stored has none in its record. */
  readonly title?: string | null;
  readonly article?: Article;
  readonly words?: PageWords;
  readonly signature?: Signature;
  /** Why the body could not be read. */
  readonly error?: string;
  readonly damage?: Damage;
}

function analyseText(title: string, whole: Article): PageAnalysis {
  const article = { ...whole, text: whole.text.slice(0, MAX_TEXT_LENGTH) };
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

async function extraOf(content: PageContent, extra: ExtraPart): Promise<PageAnalysis> {
  if (extra === 'metadata') {
    const { tags: _, ...metadata } = (await content.metadata()) ?? {};
    return { metadata };
  }
  const links = content.links({ urlsOnly: true }).map(({ url }) => url);
  return { links: links.filter(isHttp) };
}

async function analyseBody(folder: CrawlFolder, line: LogLine, extra: ExtraPart): Promise<PageAnalysis> {
  if (line.kind !== 'page' || !isSuccess(line)) return {};
  const content = await readStoredContent(folder, line, { needs: 'article', maxBytes: MAX_BODY_BYTES });
  if (content?.unreadable) return { error: UNREADABLE_REASONS[content.unreadable] };
  const article = content?.article();
  if (!content || !article) return {};
  return { title: content.title, ...(await extraOf(content, extra)), ...analyseText(content.title ?? '', article) };
}

/** A page that cannot be read is still a page. Only a store's trouble rejects, as that is no fault of the page. */
const analysePage = (folder: CrawlFolder, line: LogLine, extra: ExtraPart): Promise<PageAnalysis> =>
  analyseBody(folder, line, extra).catch((error: unknown) => {
    if (error instanceof StoreError) throw error;
    return { error: messageOf(error), ...(error instanceof UnreadableRecord && { damage: error.damage }) };
  });

/** An analysis for each line, in order. The list ends early once `stopped` returns true. */
export async function analysePages(
  folder: CrawlFolder,
  lines: readonly LogLine[],
  extra: ExtraPart,
  stopped = () => false,
): Promise<PageAnalysis[]> {
  const analyses: PageAnalysis[] = [];
  for (let from = 0; from < lines.length && !stopped(); from += READS_AT_ONCE) {
    const group = lines.slice(from, from + READS_AT_ONCE);
    analyses.push(...(await Promise.all(group.map((line) => analysePage(folder, line, extra)))));
  }
  return analyses;
}
