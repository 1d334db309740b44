import type { LinkTap } from '../parse/link-tap.ts';
import { chooseContent } from './choose.ts';
import { rewriteIdioms } from './idioms/index.ts';
import type { PageMarkup } from './markup.ts';
import { descriptionOf, languageOf, readMeta } from './metadata.ts';
import { textOf } from './text.ts';
import { parseTree } from './tree.ts';

export interface Article {
  /** Without menus, footers and advertisements. It holds no control character but line feeds and tabs. */
  readonly text: string;
  /** A BCP 47 tag: from the markup, else from the script where that tells. */
  readonly lang: string | null;
  readonly description: string | null;
}

/**
 * An HTML page's main text, a paragraph a line, in time linear in the page's size. Any string is a valid page.
 * A `tap` on the same markup gathers its links on the way.
 */
export function readArticle(html: PageMarkup | string, tap?: LinkTap): Article {
  const page = parseTree(html, tap);
  const meta = readMeta(page);
  rewriteIdioms(page);
  const { root, dropped } = chooseContent(page, meta);
  const text = textOf(root, dropped);
  return { text, lang: languageOf(root, meta, text), description: descriptionOf(meta) };
}
