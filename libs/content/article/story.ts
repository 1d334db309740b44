// A news story or a blog post is wrapped in what leads readers on to others: teasers, galleries and appeals.
import { holds } from './elements.ts';
import type { Box } from './measure.ts';
import { isHeading, oneOf, type PageElement } from './tags.ts';
import { textOf } from './text.ts';

/** The prose of a paragraph that is surely the story's own. */
const PARAGRAPH = 60;
/** The most text in a teaser or an appeal. */
const MAX_TEASER = 300;
const MAX_LABEL = 30;
const SENTENCE_END = /[^.][.!?。"”]$/;
/** A label and then a link, as in "Read more: …". */
const LEAD_IN = /^[^.:：]{2,30}[:：]/;
const APPEAL =
  /\b(?:subscribe|sign up|newsletters?|follow (?:us|me|\S+(?: \S+){0,5} on (?:twitter|facebook|instagram))|share (?:it|this)|click here)\b/i;

const isQuotedOrListed = oneOf('blockquote table pre dl');
const isList = oneOf('ul ol');

const callsItselfArticle = (meta: ReadonlyMap<string, string>): boolean =>
  meta.has('article:published_time') || meta.get('og:type')?.toLowerCase() === 'article';

/** Whether the content is one dated piece among whatever else the page's main region holds. */
export function isPost(meta: ReadonlyMap<string, string>, article: Box | undefined): boolean {
  return callsItselfArticle(meta) || (!!article && holds(article.element, ({ tag }) => tag === 'time'));
}

/** Some manuals call each page an article too. They give no date, and have listings or linkable sections. */
export function isStory(meta: ReadonlyMap<string, string>, content: Box): boolean {
  if (meta.has('article:published_time')) return true;
  const isOfManual = ({ tag, attributes }: PageElement): boolean =>
    tag === 'pre' || (tag === 'h2' && attributes.id !== undefined);
  return callsItselfArticle(meta) && !holds(content.element, isOfManual);
}

/** Cards that each have a heading that links to another page, and little else. */
const isTeasers = (box: Box): boolean =>
  box.linkedHeadings > 0 && box.linkedHeadings * 2 >= box.headings && box.size < box.linkedHeadings * MAX_TEASER;

const isPointer = (box: Box): boolean =>
  box.children.length === 0 &&
  box.element.tag !== 'li' &&
  box.linked > box.size * 0.6 &&
  box.size - box.linked < MAX_LABEL &&
  box.size > box.linked &&
  LEAD_IN.test(textOf(box.element));

const isAppeal = (box: Box): boolean => box.size < MAX_TEASER && APPEAL.test(textOf(box.element));

/** The links, the labels over them and the appeals that trail the last sentence. */
function tailOf(paragraphs: readonly Box[], kept: ReadonlySet<Box>): Box[] {
  const tail: Box[] = [];
  for (const box of paragraphs.toReversed()) {
    const { tag } = box.element;
    if (kept.has(box) || isQuotedOrListed(tag)) break;
    const isLabel =
      isHeading(tag) ||
      (tail.length > 0 && box.size < MAX_LABEL && !isList(tag) && !SENTENCE_END.test(textOf(box.element)));
    if (!isLabel && box.linked <= box.size * 0.5 && !isAppeal(box)) break;
    tail.push(box);
  }
  return tail;
}

/** What a story holds beside its own text and its `clutter`. That includes its headline. */
export function findTrimmings(root: Box, kept: ReadonlySet<Box>, clutter: ReadonlySet<Box>): Box[] {
  const paragraphs: Box[] = [];
  const extras: Box[] = [];
  const teasers: Box[] = [];
  let hasBegun = false;
  function visit(box: Box): void {
    for (const child of box.children) {
      if (clutter.has(child) || child.size === 0) continue;
      const { tag } = child.element;
      const isMinor = !kept.has(child) && child.size < root.size / 2;
      const isWhole = isQuotedOrListed(tag) || isList(tag);
      if (isMinor && ((tag === 'h1' && !hasBegun) || child.role === 'gallery' || isPointer(child))) extras.push(child);
      else if (isMinor && !isHeading(tag) && isTeasers(child)) teasers.push(child);
      else {
        if (isWhole || child.children.length === 0 || child.ownProse > PARAGRAPH) paragraphs.push(child);
        hasBegun ||= child.ownProse > PARAGRAPH;
        if (!isWhole) visit(child);
      }
    }
  }
  visit(root);
  const tail = root.ownProse > PARAGRAPH ? [] : tailOf(paragraphs, kept);
  // Where they make up much of the story, as in a round-up of links or pictures, they are its content.
  const areFew = (boxes: Box[]): boolean => boxes.reduce((sum, { size }) => sum + size, 0) < root.size * 0.4;
  return [extras, teasers, tail].filter(areFew).flat();
}
