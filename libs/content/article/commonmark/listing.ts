import { classOf, firstElementOf } from '../elements.ts';
import { oneOf, type PageElement } from '../tags.ts';
import { rawTextOf } from '../text.ts';
import { codeBlock } from './escape.ts';

/** Highlighters wrap a listing in up to this many elements, and name its language on any of them. */
const MAX_WRAPPERS = 7;
const LANGUAGE_CLASS = /(?:^|\s)(?:(?:language|lang|highlight(?:-source)?)-|brush: ?|sourceCode )([\w+#-]+)/;
const LANGUAGE = /^(?!default$|none$)[\w+#-]{1,30}$/;

const isWrapper = oneOf('div figure span td tr tbody table');

function languageOfListing(pre: PageElement): string {
  const named = [firstElementOf(pre) ?? pre, pre];
  for (let up = pre.parent; up && isWrapper(up.tag) && named.length < MAX_WRAPPERS + 2; up = up.parent) named.push(up);
  const names = named.flatMap((element) => [
    element.attributes.get('data-language'),
    element.attributes.get('data-lang'),
    LANGUAGE_CLASS.exec(classOf(element).slice(0, 500))?.[1],
  ]);
  return names.find((name) => name !== undefined && LANGUAGE.test(name)) ?? '';
}

/** Empty for a listing that holds only white space. */
export function listingOf(pre: PageElement, dropped: ReadonlySet<PageElement>): string {
  const code = rawTextOf(pre, dropped)
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\t\n]/gu, '')
    .replace(/^\n/, '')
    .trimEnd();
  return code && codeBlock(code, languageOfListing(pre));
}
