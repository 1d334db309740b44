export { type Article, readArticle } from './article.ts';
export { codeBlock } from './code-block.ts';
export type { MarkdownPage, Selectors } from './markdown.ts';
export { languageOfScript } from './metadata.ts';

/** Loaded on demand, since turndown and cheerio are slow to load and the text needs neither. */
export const loadMarkdown = (): Promise<typeof import('./markdown.ts')> => import('./markdown.ts');
