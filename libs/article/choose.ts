// Finds the main content: the densest prose, widened while that brings in more of the same, less the clutter inside.
import { type Box, type Layout, measure } from './measure.ts';
import { isHeading, oneOf } from './tags.ts';
import type { Element } from './tree.ts';

/** What prose counts for inside each piece of furniture, and outside a page's `<main>`. */
const DOUBT = 0.2;
/** A wider block must add this share to the prose. */
const WORTH_WIDENING = 0.25;
/** With less prose than this, a page is an index or a note, and its links and labels are its content. */
const ARTICLE_PROSE = 200;

const isParagraph = oneOf('p pre blockquote ul ol dl');
const isPart = oneOf('p pre blockquote ul ol dl li dt dd table thead tbody tr figure');
const isWrapper = oneOf('div section header form center');

export interface Content {
  readonly root: Element;
  /** What is to be left out of `root`. */
  readonly dropped: ReadonlySet<Element>;
  /** The article's title, where it stands before `root`. */
  readonly headline: Element | undefined;
}

/** The block with the most prose in and just under it. */
function findCore({ root, boxes }: Layout): Box {
  const hasMain = boxes.some((box) => box.role === 'main' && box.size > 0);
  let core = root;
  let best = 0;
  function visit(box: Box, doubt: number, inMain: boolean): number {
    let near = 0;
    for (const child of box.children) {
      const furniture = child.role === 'furniture';
      const score = visit(child, furniture ? doubt * DOUBT : doubt, inMain || child.role === 'main');
      if (!furniture) near += child.ownProse + score * (isPart(child.element.tag) ? 0.9 : 0.5);
    }
    const trusted = (box.ownProse + near) * doubt * (inMain || !hasMain ? 1 : DOUBT);
    if (trusted > best) [core, best] = [box, trusted];
    return near;
  }
  visit(root, 1, false);
  return core;
}

const classOf = ({ element }: Box): string | undefined => element.attributes.get('class');
const isTitled = (box: Box): boolean => box.children.some((child) => isHeading(child.element.tag));

/** Whether a block is one part of a text that goes on in its parent: beside a paragraph, or a section like itself. */
function goesOnIn(parent: Box, box: Box): boolean {
  if (box.element.tag === 'article') return false;
  if (isPart(box.element.tag) || /^(?:dd|li)$/.test(parent.element.tag)) return true;
  return parent.children.some(
    (other) =>
      other !== box &&
      other.role === 'plain' &&
      other.prose > 20 &&
      (isParagraph(other.element.tag)
        ? isTitled(parent)
        : other.element.tag === box.element.tag &&
          classOf(other) === classOf(box) &&
          (!!classOf(box) || isTitled(box))),
  );
}

function widen(core: Box): Box {
  let chosen = core;
  // Furniture that holds the core was misnamed, and the sums above it lack its text.
  let missing = { prose: 0, size: 0 };
  let held = { prose: core.prose, size: core.size };
  for (let box = core; box.parent && box.role !== 'main'; box = box.parent) {
    const { parent } = box;
    if (box.role === 'furniture') missing = { prose: missing.prose + box.prose, size: missing.size + box.size };
    const whole = { prose: parent.prose + missing.prose, size: parent.size + missing.size };
    const gain = whole.prose - held.prose;
    const noise = whole.size - held.size - gain;
    const complete = chosen.element.tag === 'article' && held.prose > whole.prose / 3;
    const pays = !complete && gain - noise / 4 > held.prose * WORTH_WIDENING;
    const adjoins = box.size + (box.role === 'furniture' ? 0 : missing.size) <= held.size * 1.1;
    if (pays || (adjoins && goesOnIn(parent, box))) [chosen, held] = [parent, whole];
  }
  return chosen;
}

const isLinkList = (box: Box): boolean =>
  isWrapper(box.element.tag) && box.linked > box.size * 0.5 && box.prose < box.size * 0.15;

export function chooseContent(page: Element): Content {
  const layout = measure(page);
  const { boxes } = layout;
  const core = findCore(layout);
  const spine = new Set<Box>();
  for (let box: Box | undefined = core; box; box = box.parent) spine.add(box);

  const article = widen(core);
  const frame = boxes.find((box) => box.role === 'main' && box.size > 0 && spine.has(box)) ?? layout.root;
  const prose = Math.max(article.prose, core.prose);
  const isIndex = prose < ARTICLE_PROSE || (prose < ARTICLE_PROSE * 3 && frame.linked > prose * 8);
  const root = isIndex ? (boxes.find((box) => box.role === 'main' && box.size > 0) ?? frame) : article;

  const dropped = new Set(layout.unseen);
  for (const box of boxes) {
    if (spine.has(box) && (!isIndex || root.size < box.prose)) continue;
    if (box.role === 'furniture' || (!isIndex && isLinkList(box))) dropped.add(box.element);
  }
  const headline = boxes.slice(0, boxes.indexOf(root)).findLast((box) => box.element.tag === 'h1')?.element;
  return { root: root.element, dropped, headline };
}
