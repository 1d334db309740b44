// Grows the densest prose of a page into the whole text that it is a part of.
import { classOf } from './elements.ts';
import { type Box, isMostlyLinks, titleOf } from './measure.ts';
import { isHeading, oneOf } from './tags.ts';

/** A wider block must add this share to the prose. */
const WORTH_WIDENING = 0.25;
/** Longer than a site's menu. */
const LONG_LIST = 3000;
/** The least prose in a part of a split text, and the most wrappers around each part. */
const MIN_PART = 80;
const MAX_WRAPPERS = 4;

const isParagraph = oneOf('p pre blockquote ul ol dl');
export const isPart = oneOf('p pre blockquote ul ol dl li dt dd table thead tbody tr figure');

const isArticle = (box: Box): boolean => box.element.tag === 'article' || /\bh-?entry\b/.test(classOf(box.element));

export const isSoleArticle = (box: Box): boolean =>
  isArticle(box) && box.parent?.children.filter(isArticle).length === 1;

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
    if (at === place || other.isFurniture) return false;
    // It introduces a long list of links.
    if (at > place && isMostlyLinks(other) && other.size > Math.max(LONG_LIST, box.size * 4)) return true;
    if (other.prose < 20) return false;
    if (isParagraph(other.element.tag)) return hasHeading;
    return (
      other.element.tag === tag &&
      classOf(other.element) === classOf(box.element) &&
      (!!title || classOf(box.element) !== '')
    );
  });
}

/** Whether another part of the text, marked up as the core is, lies `levels` under this block. */
function holdsTwin(box: Box, core: Box, levels: number): boolean {
  if (box.isFurniture || isArticle(box)) return false;
  if (levels > 0) return box.children.some((child) => holdsTwin(child, core, levels - 1));
  const isAlike = box.element.tag === core.element.tag && classOf(box.element) === classOf(core.element);
  return isAlike && classOf(core.element) !== '' && box.prose > Math.max(MIN_PART, box.size * 0.7);
}

type Amounts = Pick<Box, 'size' | 'linked' | 'prose'>;

const sum = (a: Amounts, b: Amounts, sign = 1): Amounts => ({
  size: a.size + sign * b.size,
  linked: a.linked + sign * b.linked,
  prose: a.prose + sign * b.prose,
});

/** Climbs from the core, and takes each ancestor that adds enough prose or continues the text. `held` measures it. */
export function widen(core: Box): { chosen: Box; held: Amounts } {
  let chosen = core;
  let held: Amounts = core;
  let within: Amounts = core;
  let isWholeArticle = false;
  let levels = 0;
  for (let box = core; box.parent && box.role !== 'main'; box = box.parent) {
    const { parent } = box;
    // Furniture that holds the core was misnamed, and the sums above it lack its text.
    const whole = sum(parent, box.isFurniture ? within : sum(within, box, -1));
    const added = sum(whole, held, -1);
    const worth = added.prose - added.linked * 0.6 - (added.size - added.linked - added.prose) * 0.1;
    if (isArticle(box)) isWholeArticle = isSoleArticle(box);
    const addsEnough = worth > held.prose * (isWholeArticle ? 2 : WORTH_WIDENING);
    const adjoins = within.size <= held.size * 1.1;
    const isSplit =
      !isWholeArticle &&
      !isArticle(box) &&
      levels <= MAX_WRAPPERS &&
      parent.children.some((other) => other !== box && holdsTwin(other, core, levels));
    if (addsEnough || isSplit || (adjoins && !isWholeArticle && continuesIn(parent, box))) {
      chosen = parent;
      held = whole;
    }
    within = whole;
    levels++;
  }
  return { chosen, held };
}
