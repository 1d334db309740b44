// The page as a reader sees it: one tree, with open shadow roots and frames of its own origin in their places.
import { isOverlay } from './overlays.ts';

/** With less text than this, a page or its main part looks empty. */
const MIN_TEXT = 60;
const UNSEEN = new Set(['script', 'style', 'noscript', 'template']);
const AROUND_CONTENT = new Set(['nav', 'header', 'footer', 'aside']);
const MAIN_PARTS = 'main, [role=main], #app, #root, #content';

/** Nodes of a frame belong to its own classes, so `instanceof` does not know them. */
export const isElement = (node: Node): node is Element => node.nodeType === Node.ELEMENT_NODE;

/** Undefined for any other element, and for a frame of another origin. */
export const framedBy = (element: Element): Document | undefined =>
  (element as HTMLIFrameElement).contentDocument ?? undefined;

export function childrenOf(element: Element): Iterable<Node> {
  const slotted = element.localName === 'slot' ? (element as HTMLSlotElement).assignedNodes?.() : undefined;
  return slotted?.length ? slotted : (element.shadowRoot ?? element).childNodes;
}

/** `root`, and all the shadow roots and frames within it. */
export function rootsOf(root: ParentNode): ParentNode[] {
  const roots = [root];
  for (const element of root.querySelectorAll('*')) {
    const inner = element.shadowRoot ?? framedBy(element);
    if (inner) roots.push(...rootsOf(inner));
  }
  return roots;
}

interface Extent {
  text: number;
  /** The text outside menus, headers and footers. */
  content: number;
  links: number;
}

function addUp(node: Node, extent: Extent, isContent: boolean): Extent {
  if (node.nodeType === Node.TEXT_NODE) {
    const length = node.nodeValue?.trim().length ?? 0;
    extent.text += length;
    if (isContent) extent.content += length;
  } else if (isElement(node) && !UNSEEN.has(node.localName) && !isOverlay(node)) {
    if (node.localName === 'a') extent.links++;
    const body = framedBy(node)?.body;
    const holdsContent = isContent && !AROUND_CONTENT.has(node.localName);
    for (const child of body ? [body] : childrenOf(node)) addUp(child, extent, holdsContent);
  }
  return extent;
}

const extentOf = (node: Node): Extent => addUp(node, { text: 0, content: 0, links: 0 }, true);

export function measure(): { size: number; looksEmpty: boolean } {
  const { text, content, links } = extentOf(document.body ?? document);
  const main = document.querySelector('main') ?? document.querySelector(MAIN_PARTS);
  return { size: text + links, looksEmpty: (main ? extentOf(main).content : content) < MIN_TEXT };
}
