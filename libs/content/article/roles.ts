// What an element's markup says that it is for. The words are the web's common ones, never one site's.

import type { PageElement } from './tags.ts';
import { isHeading, oneOf } from './tags.ts';

/**
 * `unseen` is never text. `furniture` surrounds an article, unless the article turns out to lie inside it.
 * An `aside` is furniture, unless it is a note among paragraphs.
 */
export type ElementRole = 'unseen' | 'furniture' | 'aside' | 'main' | 'plain';

const isUnseenTag = oneOf(`
  script style template title meta link svg canvas iframe noembed noframes object audio video map select datalist
  textarea input button rt rp annotation annotation-xml`);
const isFurnitureTag = oneOf('nav footer dialog noscript');
const isFurnitureRole = oneOf(`
  navigation banner contentinfo complementary search menu menubar toolbar dialog alertdialog tooltip tablist`);

const FURNITURE_WORDS = `
  nav navbar navigation navheader navfooter docnav topnav subnav sidenav menu menubar submenu crumbs pager pagination
  masthead topbar toolbar foot copyright rail skip skiplink byline bio tags meta
  comment comments commentlist commentaires comentarios commenti kommentare disqus respond replies
  share shares sharing social related recommended recommendations popular trending recirculation
  promo promos sponsor sponsored ad ads adv advert adverts advertisement advertising publicidad publicite werbung
  banner newsletter subscribe subscription signup login cookie cookies consent gdpr popup modal cta`;
const FURNITURE_NAME = new RegExp(
  `(?:^|[^a-z])(?:${FURNITURE_WORDS.trim().split(/\s+/).join('|')})(?![a-z])|footer|breadcrumb`,
);
const HEADER_NAME = /(?:^|\s)(?:(?:site|page|global|main|top)[-_]?)?header(?:\s|$)/;
const HIDDEN_CLASS = /(?:^|\s)(?:sr-only|visually-?hidden|screen-reader-text)(?:\s|$)/;
const HIDDEN_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;
/** Classes that tell of an element's state, topic or styling, such as `has-sidebar`, `tag-social` and `md:ad-4`. */
const INCIDENTAL_CLASS = /(?:^|\s)(?:(?:has|no|with|is|tag|category|language|highlight)[-_]\S*|[\w-]*[:[]\S*)/g;
const MAX_NAMES = 1000;

type Verdict = 'hidden' | 'header' | 'furniture' | 'aside' | 'plain';

function namesOf({ tag, attributes }: PageElement): string {
  const classes = attributes.get('class') ?? '';
  // The id of a section or a term is its subject, and a manual may well have one on cookies or comments.
  const idIsSubject =
    tag === 'section' || tag === 'dt' || tag === 'dl' || isHeading(tag) || /sect|refentry|chapter/i.test(classes);
  const id = idIsSubject ? '' : (attributes.get('id') ?? '');
  return (id ? `${classes} ${id}` : classes).slice(0, MAX_NAMES);
}

function verdictOfNames(names: string): Verdict {
  if (HIDDEN_CLASS.test(names)) return 'hidden';
  const words = names
    .replace(INCIDENTAL_CLASS, '')
    .replace(/([a-z])([A-Z])/g, '$1-$2')
    .toLowerCase();
  if (FURNITURE_NAME.test(words)) return 'furniture';
  if (/side-?bar/.test(words)) return 'aside';
  return HEADER_NAME.test(words) ? 'header' : 'plain';
}

/** The mark beside a heading that links to that heading. */
function isPermalink({ tag, attributes, children }: PageElement): boolean {
  const [text] = children;
  if (tag !== 'a' || children.length !== 1 || typeof text !== 'string' || text.length > 4) return false;
  return /^\s*[¶#§🔗\u200b]\s*$/u.test(text) && !!attributes.get('href')?.includes('#');
}

/** Gives each element of one page its role. Most of a page's names recur, so their verdicts are kept. */
export function roleReader(): (element: PageElement, inArticle: boolean) => ElementRole {
  const verdicts = new Map<string, Verdict>();

  function verdictOf(element: PageElement): Verdict {
    const { attributes, block } = element;
    if (attributes.size === 0) return 'plain';
    if (attributes.has('hidden') || HIDDEN_STYLE.test(attributes.get('style') ?? '')) return 'hidden';
    if (block && attributes.get('aria-hidden') === 'true') return 'hidden';
    const names = namesOf(element);
    const verdict = verdicts.get(names) ?? verdictOfNames(names);
    verdicts.set(names, verdict);
    return verdict;
  }

  return (element, inArticle) => {
    const { tag, attributes, block } = element;
    if (isUnseenTag(tag) || isPermalink(element)) return 'unseen';
    const role = attributes.get('role') ?? '';
    if (tag === 'main' || role === 'main') return 'main';
    if (isFurnitureTag(tag) || isFurnitureRole(role)) return 'furniture';
    const verdict = verdictOf(element);
    // Some pages hide their whole body until a script has run, so a hidden wrapper may yet hold the article.
    if (verdict === 'hidden') return block || tag.includes('-') ? 'furniture' : 'unseen';
    if (role === 'note' || role.startsWith('doc-') || attributes.get('class')?.includes('footnote')) return 'plain';
    // Within a sentence, a listing or a table, a class such as `comment` or `menu` only styles the words.
    if (!block || tag === 'tr' || tag === 'th' || tag === 'pre') return 'plain';
    if (verdict === 'furniture') return 'furniture';
    if (verdict === 'aside' || tag === 'aside') return 'aside';
    return (verdict === 'header' || tag === 'header') && !inArticle ? 'furniture' : 'plain';
  };
}
