// The user's own choice of content, by CSS selectors.
import { load } from 'cheerio/slim';
import { escapeAttribute, escapeText } from 'entities/escape';
import { messageOf, UsageError } from '../../base/index.ts';
import type { PageElement } from './tags.ts';
import { isVoid } from './tags.ts';

/** Leads from a node that cheerio found back to the element that it was made from. */
const INDEX_ATTRIBUTE = 'data-weft-element';
const NAME = /^[a-z_][\w:.-]*$/;

export function checkSelector(option: string, selector: string): void {
  try {
    if (selector.trim() === '' || selector.trim().startsWith('<')) throw new Error('it selects nothing');
    load('<p></p>').root().find(selector);
  } catch (error) {
    throw new UsageError(`--${option} ${JSON.stringify(selector)} is not a CSS selector: ${messageOf(error).trim()}`);
  }
}

/** Finds a page's elements by selector. Cheerio reads the tree and not the source, so its depth is bounded too. */
export function finderOf(page: PageElement): (selector: string) => PageElement[] {
  const elements: PageElement[] = [];
  function markup(element: PageElement, tag = NAME.test(element.tag) ? element.tag : 'span'): string {
    let html = `<${tag} ${INDEX_ATTRIBUTE}="${elements.length}"`;
    elements.push(element);
    for (const [name, value] of element.attributes) if (NAME.test(name)) html += ` ${name}="${escapeAttribute(value)}"`;
    if (isVoid(tag)) return `${html}>`;
    // The root stands for both `html` and `body`.
    if (tag === 'html') return `${html}>${markup(element, 'body')}</html>`;
    const inner = element.children.map((child) => (typeof child === 'string' ? escapeText(child) : markup(child)));
    return `${html}>${inner.join('')}</${tag}>`;
  }
  const root = load(markup(page)).root();
  return (selector) =>
    root
      .find(selector)
      .toArray()
      .flatMap(({ attribs }) => elements[Number(attribs[INDEX_ATTRIBUTE])] ?? []);
}
