/** Gives the URLs in HTML, CSS and scripts other targets, and leaves all other bytes as they are. */

export { rewriteCss } from './css.ts';
export type { Reference, Rewriting } from './edits.ts';
export { type HtmlRewriting, rewriteHtml } from './html.ts';
export { rewriteImports } from './script.ts';

/** A body this large is passed on as it is, since rewriting holds it several times over. */
export const MAX_REWRITTEN_BYTES = 32 * 1024 * 1024;
