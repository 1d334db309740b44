// A news story or a blog post is wrapped in what leads readers on to others: teasers, galleries and appeals.
import { holds } from './elements.ts';
import type { Box } from './measure.ts';
import { isHeading, oneOf, type PageElement } from './tags.ts';
import { textOf } from './text.ts';

/** The prose of a paragraph that is surely the story's own. */
const PARAGRAPH = 60;
/** The most text in a teaser or an appeal. */
const MAX_TEASER = 300;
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
    tag === 'pre' || (tag === 'h2' && attributes.has('id'));
  return callsItselfArticle(meta) && !holds(content.element, isOfManual);
}

/** Cards that each have a heading that links to another page, and little else. */
const isTeasers = (box: Box): boolean =>
  box.linkedHeadings > 0 && box.linkedHeadings * 2 >= box.headings && box.size < box.linkedHeadings * MAX_TEASER;

const isPointer = (box: Box): boolean =>
  box.children.length === 0 &&
  box.element.tag !== 'li' &&
  box.linked > box.size * 0.6 &&
  box.size - box.linked < 30 &&
  box.size > box.linked &&
  LEAD_IN.test(textOf(box.element));

const isAppeal = (box: Box): boolean => box.size < MAX_TEASER && APPEAL.test(textOf(box.element));

/** Adds to `clutter` what a story holds beside its own text, its headline included. */
export function trimStory(root: Box, kept: ReadonlySet<Box>, clutter: Set<Box>): Set<Box> {
  const paragraphs: Box[] = [];
  function visit(box: Box): void {
    for (const child of box.children) {
      if (clutter.has(child) || child.size === 0) continue;
      const { tag } = child.element;
      const isMinor = !kept.has(child) && child.size < root.size / 2;
      const isHeadline = tag === 'h1' && !paragraphs.some(({ prose }) => prose > PARAGRAPH);
      if (
        isMinor &&
        (isHeadline || child.role === 'gallery' || isPointer(child) || (!isHeading(tag) && isTeasers(child)))
      )
        clutter.add(child);
      else if (child.children.length === 0 || child.ownProse > PARAGRAPH || isQuotedOrListed(tag) || isList(tag)) {
        paragraphs.push(child);
        if (!isQuotedOrListed(tag) && !isList(tag)) visit(child);
      } else visit(child);
    }
  }
  visit(root);
  // What trails the last sentence: links, the headings over them, and appeals.
  if (root.ownProse > PARAGRAPH) return clutter;
  for (const box of paragraphs.toReversed()) {
    const { tag } = box.element;
    if (kept.has(box) || isQuotedOrListed(tag) || box.size > root.size / 3) break;
    const isLabel = isHeading(tag) || (box.size < 30 && !isList(tag) && !/[^.][.!?。"”]$/.test(textOf(box.element)));
    if (!isLabel && box.linked <= box.size * 0.5 && !isAppeal(box)) break;
    clutter.add(box);
  }
  return clutter;
}
