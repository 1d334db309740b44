// Looks into a page's tree, and changes it.
import { Attributes, NO_ATTRIBUTES } from './attributes.ts';
import { isBlock, type PageElement } from './tags.ts';

export const classOf = ({ attributes }: PageElement): string => attributes.class ?? '';

export const elementsOf = ({ children }: PageElement): PageElement[] =>
  children.filter((child) => typeof child !== 'string');

export const firstElementOf = ({ children }: PageElement): PageElement | undefined =>
  children.find((child) => typeof child !== 'string');

/** The first element inside this one that passes the test. */
export function findElement(element: PageElement, test: (inner: PageElement) => boolean): PageElement | undefined {
  for (const child of element.children) {
    if (typeof child === 'string') continue;
    const found = test(child) ? child : findElement(child, test);
    if (found) return found;
  }
  return undefined;
}

export const holds = (element: PageElement, test: (inner: PageElement) => boolean): boolean =>
  findElement(element, test) !== undefined;

export function createElement(tag: string, parent: PageElement, children: PageElement['children']): PageElement {
  return { tag, block: isBlock(tag), attributes: NO_ATTRIBUTES, parent, children };
}

/** Makes another element of this one, in its place, so that a selector's match still leads to it. */
export function recast(element: PageElement, tag: string, children: PageElement['children']): void {
  element.tag = tag;
  element.block = isBlock(tag);
  element.attributes = NO_ATTRIBUTES;
  element.children = children;
  for (const child of children) if (typeof child !== 'string') child.parent = element;
}

/** Takes off the attributes that hide an element. */
export function reveal(element: PageElement): void {
  const attributes = new Map(element.attributes);
  for (const name of ['hidden', 'aria-hidden', 'style']) attributes.delete(name);
  element.attributes = new Attributes(attributes);
}
