// What is left out of the chosen content.
import { classOf } from './elements.ts';
import { type Box, isMostlyLinks, titleOf } from './measure.ts';
import { oneOf } from './tags.ts';

/** The prose of one short sentence. */
const SOME_PROSE = 15;

const isWrapper = oneOf('div section header form center');

export interface ClutterOptions {
  /** The blocks around the densest prose, which stay whatever their names. */
  readonly kept: ReadonlySet<Box>;
  /** The content is in the region that the page marks as its main one. */
  readonly inMain: boolean;
  readonly asStory: boolean;
  /** A smaller block of links is navigation. A larger one, such as a chapter's table of contents, is content. */
  readonly linkLimit: number;
}

export const isDialog = (box: Box): boolean => box.role === 'dialog' || (box.role === 'consent' && box.holdsControl);

const holdsBox = (box: Box, test: (inner: Box) => boolean): boolean =>
  box.children.some((child) => test(child) || holdsBox(child, test));

const isParagraph = ({ element, size }: Box): boolean => element.tag === 'p' && size > 0;
const isProse = (box: Box): boolean => box.prose > Math.max(SOME_PROSE, box.size * 0.3) && box.linkedHeadings === 0;

/** A heading with something under it, a sentence, or a paragraph with its links. */
const saysSomething = (box: Box): boolean =>
  box.size > (titleOf(box)?.size ?? box.size) || box.prose > SOME_PROSE || holdsBox(box, isParagraph);

const isDiscussion = ({ role, element: { tag } }: Box): boolean =>
  role === 'intrusion' || tag === 'article' || tag === 'form';

/** Whether a section on comments or sharing is one of a manual's, and not the thing itself. */
function isSubject(box: Box, peers: ReadonlySet<string>): boolean {
  const { tag, attributes } = box.element;
  if (attributes.id === undefined || !titleOf(box) || holdsBox(box, isDiscussion)) return false;
  if (tag === 'section' && attributes.class === undefined) return true;
  return isProse(box) && !box.holdsControl && peers.has(shapeOf(box));
}

const shapeOf = (box: Box): string => `${box.element.tag} ${classOf(box.element)} ${titleOf(box)?.element.tag}`;

/** Whether furniture in the main region is content after all. `peers` has the shapes of the sections beside it. */
function isMisnamed(box: Box, peers: ReadonlySet<string>, asStory: boolean): boolean {
  switch (box.role) {
    case 'intrusion':
      return isSubject(box, peers);
    case 'promotion':
      return !asStory && isProse(box) && !box.holdsControl;
    case 'credit':
      return !asStory && isProse(box);
    case 'consent':
    case 'chrome':
      return !isDialog(box) && (isProse(box) || (!asStory && !!titleOf(box) && saysSomething(box)));
    case 'aside':
      return !asStory && saysSomething(box);
    default:
      return false;
  }
}

/** The outermost blocks under `root` that are not content. */
export function findClutter(root: Box, { kept, inMain, asStory, linkLimit }: ClutterOptions): Set<Box> {
  const clutter = new Set<Box>();
  function isClutter(box: Box, peers: ReadonlySet<string>): boolean {
    if (box.isFurniture)
      return !(inMain ? isMisnamed(box, peers, asStory) : box.role === 'intrusion' && isSubject(box, peers));
    if (!isWrapper(box.element.tag) || !isMostlyLinks(box) || box.size >= linkLimit) return false;
    return !inMain || asStory || !saysSomething(box);
  }
  function visit({ children }: Box): void {
    const isPeer = (box: Box): boolean =>
      box.role !== 'intrusion' && box.element.attributes.id !== undefined && !!titleOf(box);
    const peers = new Set(
      children.some(({ role }) => role === 'intrusion') ? children.filter(isPeer).map(shapeOf) : [],
    );
    for (const child of children) {
      if (!kept.has(child) && isClutter(child, peers)) clutter.add(child);
      else if (child.children.length > 0) visit(child);
    }
  }
  visit(root);
  return clutter;
}
