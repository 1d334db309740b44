import { rewriteIdioms } from './idioms/index.ts';
import { measure } from './measure.ts';
import { textOf } from './text.ts';
import { parseTree } from './tree.ts';

/** All the visible text, for markup that has no menus or footers to leave out. */
export function readWholeText(html: string): string {
  const page = parseTree(html);
  rewriteIdioms(page);
  return textOf(page, new Set(measure(page).unseen));
}
