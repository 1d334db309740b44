// Finds the main content: the densest prose, widened while that brings in more of the same, less the clutter inside.
import { type Box, type MeasuredPage, measure } from './measure.ts';
import type { PageElement } from './tags.ts';
import { isHeading, oneOf } from './tags.ts';

/** What prose counts for inside each piece of furniture, and outside a page's `<main>`. */
const DISCOUNT = 0.2;
/** A wider block must add this share to the prose. */
const WORTH_WIDENING = 0.25;
/** With less prose than this, a page is an index or a note, and its links and labels are its content. */
const ARTICLE_PROSE = 200;
/** Longer than a site's menu. */
const LONG_LIST = 3000;

const isParagraph = oneOf('p pre blockquote ul ol dl');
const isPart = oneOf('p pre blockquote ul ol dl li dt dd table thead tbody tr figure');
const isWrapper = oneOf('div section header form center');

export interface MainContent {
  readonly root: PageElement;
  /** What is to be left out of `root`. */
  readonly dropped: ReadonlySet<PageElement>;
  /** The last `<h1>` before `root`. */
  readonly headline: PageElement | undefined;
}

const isMain = (box: Box): boolean => box.role === 'main' && box.size > 0;

/** What a block's prose counts for. `nav` and `footer` count least: a class name may mislead, but they hardly do. */
function weightOf({ role, element: { tag } }: Box): number {
  if (role !== 'furniture') return 1;
  return tag === 'nav' || tag === 'footer' ? DISCOUNT ** 2 : DISCOUNT;
}

/** The block with the most prose in and just under it. It `isDiscounted` if the markup says that it is not content. */
function findCore({ root, boxes }: MeasuredPage): { core: Box; score: number; isDiscounted: boolean } {
  const outside = boxes.some(isMain) ? DISCOUNT : 1;
  let best = { core: root, score: 0, isDiscounted: false };
  function visit(box: Box, weight: number, inMain: boolean): number {
    let near = 0;
    for (const child of box.children) {
      const under = child.role === 'main' ? visit(child, 1, true) : visit(child, weight * weightOf(child), inMain);
      if (child.role !== 'furniture') near += child.ownProse + under * (isPart(child.element.tag) ? 0.9 : 0.5);
    }
    const trust = inMain ? weight : weight * outside;
    const score = (box.ownProse + near) * trust;
    if (score > best.score) best = { core: box, score, isDiscounted: trust < 1 };
    return near;
  }
  visit(root, 1, false);
  return best;
}

const classOf = ({ element }: Box): string => element.attributes.get('class') ?? '';
const isArticle = (box: Box): boolean => box.element.tag === 'article' || /\bh-?entry\b/.test(classOf(box));

const isSoleArticle = (box: Box): boolean => isArticle(box) && box.parent?.children.filter(isArticle).length === 1;
const isMostlyLinks = (box: Box): boolean => box.linked > box.size * 0.5 && box.prose < box.size * 0.15;

/** The heading with which a block opens. */
function titleOf(box: Box): Box | undefined {
  if (isHeading(box.element.tag)) return box;
  const first = box.children.find((child) => child.size > 0 && child.role !== 'furniture');
  return first && titleOf(first);
}

/** Whether a block is one part of a text that goes on in its parent. */
function continuesIn(parent: Box, box: Box): boolean {
  const { tag } = box.element;
  if (isArticle(box)) return false;
  if (isPart(tag) || tag === 'header' || parent.element.tag === 'dd' || parent.element.tag === 'li') return true;
  const title = titleOf(box);
  const parentTitle = titleOf(parent);
  // It is a section under a higher heading.
  if (title && parentTitle && parentTitle.element.tag < title.element.tag) return true;
  const hasHeading = parent.children.some(({ element }) => isHeading(element.tag));
  const place = parent.children.indexOf(box);
  return parent.children.some((other, at) => {
    if (at === place || other.role !== 'plain') return false;
    // It introduces a long list of links.
    if (at > place && isMostlyLinks(other) && other.size > Math.max(LONG_LIST, box.size * 4)) return true;
    if (other.prose < 20) return false;
    if (isParagraph(other.element.tag)) return hasHeading;
    return other.element.tag === tag && classOf(other) === classOf(box) && (!!title || classOf(box) !== '');
  });
}

type Amounts = Pick<Box, 'size' | 'linked' | 'prose'>;

const sum = (a: Amounts, b: Amounts, sign = 1): Amounts => ({
  size: a.size + sign * b.size,
  linked: a.linked + sign * b.linked,
  prose: a.prose + sign * b.prose,
});

/** Climbs from the core, and takes each ancestor that adds enough prose or continues the text. `held` measures it. */
function widen(core: Box): { chosen: Box; held: Amounts } {
  let chosen = core;
  let held: Amounts = core;
  let within: Amounts = core;
  let isWholeArticle = false;
  for (let box = core; box.parent && box.role !== 'main'; box = box.parent) {
    const { parent } = box;
    // Furniture that holds the core was misnamed, and the sums above it lack its text.
    const whole = sum(parent, box.role === 'furniture' ? within : sum(within, box, -1));
    const added = sum(whole, held, -1);
    const worth = added.prose - added.linked * 0.6 - (added.size - added.linked - added.prose) * 0.1;
    if (isArticle(box)) isWholeArticle = isSoleArticle(box);
    const addsEnough = worth > held.prose * (isWholeArticle ? 2 : WORTH_WIDENING);
    const adjoins = within.size <= held.size * 1.1;
    if (addsEnough || (adjoins && !isWholeArticle && continuesIn(parent, box))) {
      chosen = parent;
      held = whole;
    }
    within = whole;
  }
  return { chosen, held };
}

/** A small block of links in an article is navigation. A large one, such as a chapter's table of contents, is content. */
const isClutter = (box: Box, prose: number): boolean =>
  isWrapper(box.element.tag) && isMostlyLinks(box) && box.size < prose / 2;

export function chooseContent(page: PageElement): MainContent {
  const layout = measure(page);
  const { boxes } = layout;
  const { core, score, isDiscounted } = findCore(layout);
  const corePath = new Set<Box>();
  for (let box: Box | undefined = core; box; box = box.parent) corePath.add(box);
  const frame = boxes.find((box) => isMain(box) && corePath.has(box)) ?? boxes.find(isMain) ?? layout.root;

  // On a page with little prose, the best of it may be the footer's.
  const isFalseCore = isDiscounted && score < ARTICLE_PROSE / 2 && score < frame.size * DISCOUNT;
  const { chosen, held } = widen(core);
  const isIndex = isFalseCore || held.prose < ARTICLE_PROSE || (isMain(frame) && frame.linked > held.prose * 8);
  const note = isFalseCore || isMain(frame) ? undefined : [...corePath].find(isSoleArticle);
  const root = isIndex ? (note ?? frame) : chosen;

  const dropped = new Set(layout.unseen);
  for (const box of boxes) {
    if (corePath.has(box) && !isFalseCore) continue;
    if (box.role === 'furniture' || (!isIndex && isClutter(box, held.prose))) dropped.add(box.element);
  }
  const headline = boxes.slice(0, boxes.indexOf(root)).findLast((box) => box.element.tag === 'h1')?.element;
  return { root: root.element, dropped, headline };
}
