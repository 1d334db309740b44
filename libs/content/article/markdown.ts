import { resolveLink } from '../../model/index.ts';
import { chooseContent } from './choose.ts';
import { type MarkdownHeading, writeMarkdown } from './commonmark/write.ts';
import { holds } from './elements.ts';
import { rewriteIdioms } from './idioms/index.ts';
import type { PageMarkup } from './markup.ts';
import { measure } from './measure.ts';
import { languageOf, readMeta } from './metadata.ts';
import { checkSelector, finderOf } from './select.ts';
import type { PageElement } from './tags.ts';
import { textOf } from './text.ts';
import { parseTree } from './tree.ts';

/** CSS selectors, for where the automatic choice is wrong. */
export interface Selectors {
  /** The content. A page on which it matches nothing gets the automatic choice. */
  readonly select?: string;
  /** What to take out first. */
  readonly remove?: readonly string[];
}

export interface MarkdownOptions extends Selectors {
  /** Gives what to write for the absolute URL of a link or an image. */
  readonly rewriteUrl?: (url: string) => string;
}

export interface MarkdownPage {
  readonly markdown: string;
  /** In order, with those inside quotes and lists. */
  readonly headings: readonly MarkdownHeading[];
  /** The language of what was chosen, which selectors may make another than the article's. */
  readonly lang: string | null;
}

interface MarkdownSource {
  readonly url: string;
  readonly charset?: string;
}

const LINKED_SCHEME = /^(?:https?|ftp|mailto|tel):/;

function resolverOf(page: PageElement, url: string, charset?: string): (href: string) => string | undefined {
  const tag = page.children.find(
    (child) => typeof child !== 'string' && child.tag === 'base' && child.attributes.href !== undefined,
  );
  const base = (typeof tag === 'object' && resolveLink(tag.attributes.href ?? '', url)) || url;
  return (href) => {
    const target = resolveLink(href, base, charset);
    if (!target || !LINKED_SCHEME.test(target)) return undefined;
    return target + (URL.parse(href, base)?.hash ?? '');
  };
}

function isWithin({ parent }: PageElement, others: ReadonlySet<PageElement>): boolean {
  return parent !== undefined && (others.has(parent) || isWithin(parent, others));
}

const isTitle = ({ tag }: PageElement): boolean => tag === 'h1';

function choose(
  page: PageElement,
  meta: ReadonlyMap<string, string>,
  { select, remove = [] }: Selectors,
): { roots: PageElement[]; dropped: ReadonlySet<PageElement> } {
  const find = select !== undefined || remove.length > 0 ? finderOf(page) : () => [];
  const removed = new Set(remove.flatMap(find));
  // Emptied before the choice, so that what is removed cannot be taken for the article.
  for (const element of removed) element.children.length = 0;
  const selected = new Set(select === undefined ? [] : find(select));
  rewriteIdioms(page);
  if (selected.size > 0) {
    const roots = [...selected].filter((element) => !isWithin(element, selected) && !isWithin(element, removed));
    return { roots, dropped: new Set([...removed, ...measure(page).unseen]) };
  }
  const { root, dropped, headline } = chooseContent(page, meta);
  const lacksTitle = headline && !isTitle(root) && !holds(root, isTitle);
  return {
    roots: lacksTitle ? [headline, root] : [root],
    dropped: new Set([...removed, ...[...dropped].filter((element) => element !== headline)]),
  };
}

/** Throws a UsageError for what is no CSS selector. */
export function checkSelectors({ select, remove = [] }: Selectors): void {
  if (select !== undefined) checkSelector('select', select);
  for (const selector of remove) checkSelector('remove', selector);
}

/** A page's main content as Markdown with absolute links. */
export function readMarkdown(
  html: PageMarkup | string,
  { url, charset }: MarkdownSource,
  options: MarkdownOptions = {},
): MarkdownPage {
  const page = parseTree(html);
  // Both are read first, since `choose` empties the elements that are to be removed.
  const absolute = resolverOf(page, url, charset);
  const meta = readMeta(page);
  const { roots, dropped } = choose(page, meta, options);
  const content = roots.at(-1) ?? page;
  const resolve = (href: string): string | undefined => {
    const target = absolute(href);
    return target && (options.rewriteUrl?.(target) ?? target);
  };
  return {
    ...writeMarkdown(roots, { dropped, resolve }),
    lang: languageOf(content, meta, textOf(content, dropped)),
  };
}
