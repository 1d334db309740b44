// Finds the main content: the densest prose, widened while that brings in more of the same, less the clutter inside.
import { findClutter, isDialog } from './clutter.ts';
import { findIntroduction } from './introduction.ts';
import { type Box, type MeasuredPage, measure } from './measure.ts';
import { findTrimmings, isPost, isStory } from './story.ts';
import type { PageElement } from './tags.ts';
import { isPart, isSoleArticle, widen } from './widen.ts';

/** What prose counts for inside each piece of furniture, and outside a page's `<main>`. */
const DISCOUNT = 0.2;
/** With less prose than this, a page is an index or a note, and its links and labels are its content. */
const ARTICLE_PROSE = 200;

export interface MainContent {
  readonly root: PageElement;
  /** What is to be left out of `root`. */
  readonly dropped: ReadonlySet<PageElement>;
  /** The `<h1>` that the text lacks: a story's own, or the last before `root`. */
  readonly headline: PageElement | undefined;
}

const isMain = (box: Box): boolean => box.role === 'main' && box.size > 0;

/** What a block's prose counts for. `nav` and `footer` count least: a class name may mislead, but they hardly do. */
function weightOf(box: Box): number {
  const { tag } = box.element;
  if (!box.isFurniture) return 1;
  if (tag === 'nav' || tag === 'footer') return DISCOUNT ** 2;
  if (isDialog(box)) return box.holdsArticle ? DISCOUNT ** 2 : 0;
  const isLayout = box.role === 'aside' || box.role === 'chrome';
  // Layouts name a wrapper for the sidebar that is beside the article in it.
  if (isLayout && box.holdsArticle && tag !== 'aside') return 0.9;
  return box.holdsArticle && box.role === 'intrusion' ? 0.5 : DISCOUNT;
}

/** The block with the most prose in and just under it. It `isDiscounted` if the markup says that it is not content. */
function findCore({ root, boxes }: MeasuredPage): { core: Box; score: number; isDiscounted: boolean } {
  const outside = boxes.some(isMain) ? DISCOUNT : 1;
  let best = { core: root, score: 0, isDiscounted: false };
  function visit(box: Box, weight: number, inMain: boolean, inSidebar: boolean): number {
    let near = 0;
    for (const child of box.children) {
      const isSidebar = child.isFurniture && (child.role === 'aside' || child.role === 'chrome');
      // Wrappers in wrappers repeat one name, which says no more the second time.
      const share = isSidebar && inSidebar ? 1 : weightOf(child);
      const under =
        child.role === 'main'
          ? visit(child, 1, true, false)
          : visit(child, weight * share, inMain, inSidebar || (isSidebar && !child.holdsArticle));
      if (!child.isFurniture) near += child.ownProse + under * (isPart(child.element.tag) ? 0.9 : 0.5);
    }
    const trust = inMain ? weight : weight * outside;
    const score = (box.ownProse + near) * trust;
    if (score > best.score) best = { core: box, score, isDiscounted: trust < 1 };
    return near;
  }
  visit(root, 1, false, false);
  return best;
}

/** A hidden section with more prose than all that is shown is waiting for a script to show it. */
function measureAsShown(page: PageElement): MeasuredPage {
  const layout = measure(page);
  const hidden = layout.boxes.filter(
    (box) => box.role === 'hidden' && box.headings > 0 && !box.holdsControl && box.prose > ARTICLE_PROSE,
  );
  if (hidden.length === 0) return layout;
  const hiddenProse = hidden.reduce((sum, box) => sum + box.prose, 0);
  const allProse = layout.boxes.reduce((sum, box) => sum + box.ownProse, 0);
  return hiddenProse > allProse / 2 ? measure(page, new Set(hidden.map((box) => box.element))) : layout;
}

/** `meta` has the content of each `<meta>` by its name. */
export function chooseContent(page: PageElement, meta: ReadonlyMap<string, string>): MainContent {
  const layout = measureAsShown(page);
  const { boxes } = layout;
  const { core, score, isDiscounted } = findCore(layout);
  const corePath = new Set<Box>();
  for (let box: Box | undefined = core; box; box = box.parent) corePath.add(box);
  const frame = boxes.find((box) => isMain(box) && corePath.has(box)) ?? boxes.find(isMain) ?? layout.root;

  // On a page with little prose, the best of it may be the footer's.
  const isFalseCore = isDiscounted && score < ARTICLE_PROSE / 2 && score < frame.size * DISCOUNT;
  const { chosen, held } = widen(core);
  const isIndex = isFalseCore || held.prose < ARTICLE_PROSE || (isMain(frame) && frame.linked > held.prose * 8);
  const asStory = !isFalseCore && held.prose >= ARTICLE_PROSE && isStory(meta, chosen);
  const inMain = isMain(frame) && (isIndex || corePath.has(frame));
  const article = isFalseCore ? undefined : [...corePath].find(isSoleArticle);
  let root = chosen;
  if (inMain && !asStory && (isIndex || !isPost(meta, article))) root = frame;
  else if (isIndex && !asStory) root = article ?? frame;

  const kept = isFalseCore ? new Set<Box>() : corePath;
  const clutter = findClutter(root, { kept, inMain, asStory, linkLimit: isIndex && !asStory ? 0 : held.prose / 2 });
  const dropped = new Set(layout.unseen);
  const trimmings = asStory ? findTrimmings(root, kept, clutter) : [];
  for (const box of [...clutter, ...trimmings]) dropped.add(box.element);
  const isTitle = (box: Box): boolean => box.element.tag === 'h1';
  const headline = trimmings.find(isTitle) ?? boxes.slice(0, boxes.indexOf(root)).findLast(isTitle);
  const isUntitledMain = isMain(root) && !asStory && !boxes.slice(boxes.indexOf(root)).some(isTitle);
  const introduction = headline && isUntitledMain ? findIntroduction(headline, root) : undefined;
  if (!introduction) return { root: root.element, dropped, headline: headline?.element };
  const options = { kept, inMain: false, asStory, linkLimit: Infinity };
  const inParts = introduction.parts.flatMap((part) => [...findClutter(part, options)]);
  for (const box of [...introduction.others, ...inParts]) dropped.add(box.element);
  return { root: introduction.root.element, dropped, headline: undefined };
}
