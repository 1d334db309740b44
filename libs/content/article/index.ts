export { type Article, readArticle } from './article.ts';
export { codeBlock } from './commonmark/escape.ts';
export type { MarkdownHeading } from './commonmark/write.ts';
export type { MarkdownOptions, MarkdownPage, Selectors } from './markdown.ts';
export { languageOfScript, languageTag } from './metadata.ts';
export { readWholeText } from './whole-text.ts';

/** Loaded on demand, since cheerio is slow to load and the text does not need it. */
export const loadMarkdown = (): Promise<typeof import('./markdown.ts')> => import('./markdown.ts');
