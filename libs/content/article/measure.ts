import type { ElementRole } from './class-words.ts';
import { isContentRole, roleOf } from './roles.ts';
import type { PageElement } from './tags.ts';
import { isHeading, oneOf } from './tags.ts';

/** A run of text this long, in Latin letters, counts in full as prose. Shorter ones may be labels. */
const SENTENCE = 80;

/** A block of the page with its text measured. The sums leave out the furniture inside it. */
export interface Box {
  readonly element: PageElement;
  readonly role: ElementRole;
  isFurniture: boolean;
  readonly parent: Box | undefined;
  readonly children: Box[];
  /** All text. */
  size: number;
  /** Text in links. */
  linked: number;
  /** Text that reads as sentences. */
  prose: number;
  /** The prose that stands in the block itself, outside its children. */
  ownProse: number;
  /** Headings, itself included. */
  headings: number;
  /** Those of them that link to another page, as a teaser's does. */
  linkedHeadings: number;
  /** It has an `<h1>` or what is named as an article's text, even in its furniture. */
  holdsArticle: boolean;
  /** It has a button or a field, even in its furniture. */
  holdsControl: boolean;
}

export interface MeasuredPage {
  readonly root: Box;
  /** In the page's order. */
  readonly boxes: readonly Box[];
  readonly unseen: ReadonlySet<PageElement>;
}

const SPACE = 0x20;
const NO_BREAK_SPACE = 0xa0;
const NOT_BLANK = /[!-\uffff]/;
/** A page's pieces are strings of many inner kinds, for which V8 would look the method up at each character. */
const { charCodeAt } = String.prototype;

/** Counts what is not white space. A Chinese, Japanese or Korean character says as much as three letters. */
function sizeOf(text: string): number {
  // Most pieces are the indents between tags.
  if (!NOT_BLANK.test(text)) return 0;
  let size = 0;
  const { length } = text;
  for (let at = 0; at < length; at++) {
    const code = charCodeAt.call(text, at);
    // The sign bit is 1 past the space. A branch, which is mispredicted at every word, would take twice the time.
    if (code < NO_BREAK_SPACE) size += (SPACE - code) >>> 31;
    else if (code > NO_BREAK_SPACE) size += code >= 0x3040 && code < 0xd7b0 ? 3 : 1;
  }
  return size;
}

const isControl = oneOf('button input textarea select');

function addTo(box: Box, child: Box): void {
  box.size += child.size;
  box.linked += child.linked;
  box.prose += child.prose;
  box.headings += child.headings;
  box.linkedHeadings += child.linkedHeadings;
}

function openBox(element: PageElement, role: ElementRole, parent: Box | undefined, inLink: boolean): Box {
  const headings = isHeading(element.tag) ? 1 : 0;
  return {
    element,
    role,
    isFurniture: !isContentRole(role),
    parent,
    children: [],
    size: 0,
    linked: 0,
    prose: 0,
    ownProse: 0,
    headings,
    linkedHeadings: inLink ? headings : 0,
    holdsArticle: element.tag === 'h1' || role === 'main' || role === 'body',
    holdsControl: false,
  };
}

/** Works out the prose of a box that has its own text, and adds its children's sums. */
function sumUp(box: Box): void {
  const unlinked = box.size - box.linked;
  box.ownProse = unlinked && unlinked * (unlinked / box.size) * Math.min(1, unlinked / SENTENCE);
  box.prose = box.ownProse;
  const holdsParagraphs =
    !!box.parent && box.children.some((child) => !child.isFurniture && child.ownProse > SENTENCE / 10);
  for (const child of box.children) {
    // A sidebar of prose among paragraphs is a note.
    if (child.role === 'aside' && holdsParagraphs && child.prose > child.size / 2) child.isFurniture = false;
    box.holdsArticle ||= child.holdsArticle;
    box.holdsControl ||= child.holdsControl;
    if (!child.isFurniture) addTo(box, child);
  }
}

/** The blocks in `shown` are measured as if they were not hidden. */
export function measure(page: PageElement, shown?: ReadonlySet<PageElement>): MeasuredPage {
  const root = openBox(page, 'plain', undefined, false);
  const boxes = [root];
  const unseen = new Set<PageElement>();

  function fill(box: Box, element: PageElement, inLink: boolean, inArticle: boolean): void {
    for (const child of element.children) {
      if (typeof child === 'string') {
        const size = sizeOf(child);
        box.size += size;
        if (inLink) box.linked += size;
        continue;
      }
      const { tag } = child;
      const role = shown?.has(child) ? 'plain' : roleOf(child, inArticle);
      const href = tag === 'a' ? child.attributes.href : undefined;
      const isInHeading = href !== undefined && isHeading(box.element.tag);
      if (isInHeading && !href.includes('#')) box.linkedHeadings = 1;
      const link = inLink || (href !== undefined && !isInHeading);
      if (role === 'unseen') {
        box.holdsControl ||= isControl(tag);
        unseen.add(child);
      } else if (child.block || role !== 'plain') {
        const inner = openBox(child, role, box, link);
        box.children.push(inner);
        boxes.push(inner);
        fill(inner, child, link, inArticle || role === 'main' || tag === 'article' || tag === 'section');
      } else fill(box, child, link, inArticle);
    }
  }

  fill(root, page, false, false);
  // Backwards, so that each box comes after all that it holds.
  for (const box of boxes.toReversed()) sumUp(box);
  return { root, boxes, unseen };
}

export const isMostlyLinks = (box: Box): boolean => box.linked > box.size * 0.5 && box.prose < box.size * 0.15;

/** The heading with which a block opens. */
export function titleOf(box: Box): Box | undefined {
  if (isHeading(box.element.tag)) return box;
  const first = box.children.find((child) => child.size > 0 && !child.isFurniture);
  return first && titleOf(first);
}
