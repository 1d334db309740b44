// Writes elements as the pieces of one paragraph.
import { holds } from '../elements.ts';
import { oneOf, type PageElement } from '../tags.ts';
import { rawTextOf } from '../text.ts';
import type { Style } from './emphasis.ts';
import type { Paragraph } from './paragraph.ts';

const isCode = oneOf('code kbd samp tt');
const STYLES = new Map<string, Style>([
  ['b', 'strong'],
  ['strong', 'strong'],
  ['i', 'emphasis'],
  ['em', 'emphasis'],
  ['var', 'emphasis'],
  ['del', 'deleted'],
  ['s', 'deleted'],
  ['strike', 'deleted'],
]);

export interface WriteOptions {
  readonly dropped: ReadonlySet<PageElement>;
  /** The URL to write, or undefined for one that is not to be linked. */
  resolve(href: string): string | undefined;
}

export function urlOfLink({ tag, attributes }: PageElement, { resolve }: WriteOptions): string | undefined {
  const href = tag === 'a' ? attributes.href : undefined;
  return href === undefined ? undefined : resolve(href);
}

/** Whether the element is more to Markdown than what it holds. */
export const isInlineMarkup = ({ tag }: PageElement): boolean =>
  STYLES.has(tag) || isCode(tag) || tag === 'img' || tag === 'math';

const isPlainCode = (element: PageElement): boolean =>
  isCode(element.tag) && !holds(element, (inner) => inner.block || inner.attributes.href !== undefined);

export function writeChildren(paragraph: Paragraph, { children }: PageElement, options: WriteOptions): void {
  for (const child of children) {
    if (typeof child === 'string') paragraph.text(child);
    else writeInline(paragraph, child, options);
  }
}

/** Blocks inside the element are parted by spaces, since a link, a heading or a cell can hold none. */
export function writeInline(paragraph: Paragraph, element: PageElement, options: WriteOptions): void {
  if (element.block || element.tag === 'br') paragraph.space();
  if (!options.dropped.has(element)) writeShown(paragraph, element, options);
  if (element.block) paragraph.space();
}

function writeShown(paragraph: Paragraph, element: PageElement, options: WriteOptions): void {
  const { tag, attributes } = element;
  if (tag === 'img') {
    const url = options.resolve(attributes.get('data-src') || attributes.get('src') || 'data:');
    if (url) paragraph.image(url, attributes.get('alt') ?? '');
  } else if (tag === 'math') paragraph.formula(rawTextOf(element));
  else if (tag === 'pre' || isPlainCode(element)) paragraph.code(rawTextOf(element, options.dropped));
  else {
    const url = urlOfLink(element, options);
    const style = url ? 'link' : STYLES.get(tag);
    const write = (): void => writeChildren(paragraph, element, options);
    if (style && !paragraph.isWithin(style)) paragraph.span(style, write, url);
    else write();
  }
}
