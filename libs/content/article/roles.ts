// What an element's markup says that it is for.

import { type ElementRole, verdictOfNames } from './class-words.ts';
import { classOf } from './elements.ts';
import { isHeading, oneOf, type PageElement } from './tags.ts';

export const isContentRole = (role: ElementRole): boolean =>
  role === 'plain' || role === 'main' || role === 'body' || role === 'gallery';

const isUnseenTag = oneOf(`
  script style template title meta link svg canvas iframe noembed noframes object audio video map select datalist
  textarea input button rt rp annotation annotation-xml`);
const isLandmarkTag = oneOf('nav footer noscript');
const isLandmarkRole = oneOf('navigation banner contentinfo search menu menubar toolbar tooltip tablist');

const HIDDEN_CLASS = /(?:^|\s)(?:sr-only|visually-?hidden|screen-reader-text)(?:\s|$)/;
const HIDDEN_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;
const MAX_NAMES = 1000;

function namesOf(element: PageElement): string {
  const { tag, attributes } = element;
  const classes = classOf(element);
  const id = attributes.id;
  if (!id) return classes.slice(0, MAX_NAMES);
  // The id of a section or a term is its subject, and a manual may well have one on cookies or sharing.
  const idIsSubject =
    (tag === 'section' && id !== 'comments') ||
    tag === 'dt' ||
    tag === 'dl' ||
    isHeading(tag) ||
    /sect|refentry|chapter/i.test(classes);
  return (idIsSubject ? classes : `${classes} ${id}`).slice(0, MAX_NAMES);
}

function isHidden(element: PageElement): boolean {
  const { attributes, block } = element;
  const hidden = attributes.hidden;
  if (hidden !== undefined) return hidden !== 'until-found';
  if (block && attributes.ariaHidden === 'true') return true;
  const style = attributes.style;
  const classes = classOf(element);
  return (
    (style !== undefined && HIDDEN_STYLE.test(style)) ||
    (classes.length >= 'sr-only'.length && HIDDEN_CLASS.test(classes))
  );
}

/** The mark beside a heading that links to that heading. */
function isPermalink({ tag, attributes, children }: PageElement): boolean {
  const [text] = children;
  if (tag !== 'a' || children.length !== 1 || typeof text !== 'string' || text.length > 4) return false;
  return /^\s*[¶#§🔗\u200b]\s*$/u.test(text) && !!attributes.href?.includes('#');
}

/** The role that a tag or an ARIA role gives, whatever the element's names. */
function declaredRoleOf(element: PageElement, role: string): ElementRole | undefined {
  const { tag } = element;
  if (isUnseenTag(tag) || isPermalink(element)) return 'unseen';
  if (tag === 'main' || role === 'main') return 'main';
  if (tag === 'dialog' || role === 'dialog' || role === 'alertdialog') return 'dialog';
  // A table of contents that the author put in the text.
  if (tag === 'nav' && /^contents\b/.test(classOf(element))) return 'plain';
  return isLandmarkTag(tag) || (role && isLandmarkRole(role)) ? 'landmark' : undefined;
}

export function roleOf(element: PageElement, inArticle: boolean): ElementRole {
  const { tag, attributes, block } = element;
  const role = attributes.role ?? '';
  const declared = declaredRoleOf(element, role);
  if (declared) return declared;
  const hidden = isHidden(element);
  if (hidden && !block && !tag.includes('-')) return 'unseen';
  // Within a sentence, a listing or a table, a class such as `comment` or `menu` only styles the words.
  if (!hidden && (!block || tag === 'tr' || tag === 'th' || tag === 'pre')) return 'plain';
  const verdict = verdictOfNames(namesOf(element));
  // Some pages hide their whole body until a script has run, so a hidden wrapper may yet hold the article.
  if (hidden) return verdict === 'consent' || verdict === 'dialog' ? 'dialog' : 'hidden';
  if (role === 'note' || role.startsWith('doc-') || classOf(element).includes('footnote')) return 'plain';
  if (attributes.itemprop === 'articleBody') return 'body';
  if (verdict === 'aside' && tag === 'p') return 'plain';
  if (verdict !== 'header' && !isContentRole(verdict)) return verdict;
  if (tag === 'aside' || role === 'complementary') return 'aside';
  if (verdict === 'header' || tag === 'header') return inArticle ? 'plain' : 'landmark';
  return verdict;
}
