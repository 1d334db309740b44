import { type ElementRole, roleReader } from './roles.ts';
import type { PageElement } from './tags.ts';
import { isHeading } from './tags.ts';

/** A run of text this long, in Latin letters, counts in full as prose. Shorter ones may be labels. */
const SENTENCE = 80;

/** A block of the page with its text measured. The sums leave out the furniture inside it. */
export interface Box {
  readonly element: PageElement;
  role: ElementRole;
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
}

export interface MeasuredPage {
  readonly root: Box;
  /** In the page's order. */
  readonly boxes: readonly Box[];
  readonly unseen: ReadonlySet<PageElement>;
}

/** Counts what is not white space. A Chinese, Japanese or Korean character says as much as three letters. */
function sizeOf(text: string): number {
  let size = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code > 32 && code !== 160) size += code >= 0x3040 && code < 0xd7b0 ? 3 : 1;
  }
  return size;
}

export function measure(page: PageElement): MeasuredPage {
  const roleOf = roleReader();
  const boxes: Box[] = [];
  const unseen = new Set<PageElement>();

  function fill(box: Box, element: PageElement, inLink: boolean, inArticle: boolean): void {
    for (const child of element.children) {
      if (typeof child === 'string') {
        const size = sizeOf(child);
        box.size += size;
        if (inLink) box.linked += size;
        continue;
      }
      const role = roleOf(child, inArticle);
      const link = inLink || (child.tag === 'a' && child.attributes.has('href') && !isHeading(box.element.tag));
      if (role === 'unseen') unseen.add(child);
      else if (child.block || role !== 'plain') box.children.push(boxOf(child, role, box, link, inArticle));
      else fill(box, child, link, inArticle);
    }
  }

  function boxOf(
    element: PageElement,
    role: ElementRole,
    parent: Box | undefined,
    inLink: boolean,
    inArticle: boolean,
  ): Box {
    const box: Box = { element, role, parent, children: [], size: 0, linked: 0, prose: 0, ownProse: 0 };
    boxes.push(box);
    fill(box, element, inLink, inArticle || role === 'main' || element.tag === 'article' || element.tag === 'section');
    const unlinked = box.size - box.linked;
    box.ownProse = unlinked && unlinked * (unlinked / box.size) * Math.min(1, unlinked / SENTENCE);
    box.prose = box.ownProse;
    const holdsParagraphs =
      !!parent && box.children.some((child) => child.role === 'plain' && child.ownProse > SENTENCE / 10);
    for (const child of box.children) {
      if (child.role === 'aside') child.role = holdsParagraphs && child.prose > child.size / 2 ? 'plain' : 'furniture';
      if (child.role === 'furniture') continue;
      box.size += child.size;
      box.linked += child.linked;
      box.prose += child.prose;
    }
    return box;
  }

  return { root: boxOf(page, 'plain', undefined, false, false), boxes, unseen };
}
