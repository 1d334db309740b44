// What an element's markup says that it is for. The words are the web's common ones, never one site's.
import { isHeading, oneOf } from './tags.ts';
import type { Element } from './tree.ts';

/** `unseen` is never text. `furniture` surrounds an article, unless the article turns out to lie inside it. */
export type Role = 'unseen' | 'furniture' | 'main' | 'plain';

const isUnseenTag = oneOf(`
  script style template title meta link svg canvas iframe noembed noframes object audio video map select datalist
  textarea input button rt rp annotation annotation-xml`);
const isFurnitureTag = oneOf('nav aside footer dialog noscript');
const isFurnitureRole = oneOf(`
  navigation banner contentinfo complementary search menu menubar toolbar dialog alertdialog tooltip tablist`);

const FURNITURE_WORDS = `
  nav navbar navigation navheader navfooter docnav topnav subnav sidenav menu menubar submenu breadcrumb breadcrumbs crumbs
  pager pagination masthead topbar toolbar footer foot copyright sidebar rail toc skip skiplink
  comment comments commentlist disqus respond replies share shares sharing social related recommended recommendations
  popular trending recirculation promo promos sponsor sponsored ad ads adv advert adverts advertisement advertising
  adsbygoogle banner newsletter subscribe subscription signup login cookie cookies consent gdpr popup modal cta
  byline bio tags meta`;
const FURNITURE_NAME = new RegExp(
  `(?:^|[^a-z])(?:${FURNITURE_WORDS.trim().split(/\s+/).join('|')})(?![a-z])|sidebar|footer|breadcrumb`,
);
const HEADER_NAME = /(?:^|\s)(?:(?:site|page|global|main|top)[-_]?)?header(?:\s|$)/;
const UNSEEN_CLASS = /(?:^|\s)(?:sr-only|visually-?hidden|screen-reader-text|headerlink|permalink)(?:\s|$)/;
const UNSEEN_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;
/** Classes that tell of an element's state, topic or styling, such as `has-sidebar`, `tag-social` and `md:ad-4`. */
const INCIDENTAL_CLASS = /(?:^|\s)(?:(?:has|no|with|is|tag|category|language|highlight)[-_]\S*|[\w-]*[:[]\S*)/g;

function namesOf({ tag, attributes }: Element): string {
  const classes = attributes.get('class') ?? '';
  // The id of a section or a term is its subject, and a manual may well have one on cookies or comments.
  const idIsSubject = tag === 'section' || tag === 'dt' || tag === 'dl' || isHeading(tag) || /sect/i.test(classes);
  const id = idIsSubject ? '' : (attributes.get('id') ?? '');
  return id ? `${classes} ${id}` : classes;
}

function roleOfNames(names: string): Role {
  if (UNSEEN_CLASS.test(names)) return 'unseen';
  const words = names
    .replace(INCIDENTAL_CLASS, '')
    .replace(/([a-z])([A-Z])/g, '$1-$2')
    .toLowerCase();
  return FURNITURE_NAME.test(words) || HEADER_NAME.test(words) ? 'furniture' : 'plain';
}

/** Gives each element of one page its role. Most of a page's names recur, so their verdicts are kept. */
export function roleReader(): (element: Element, inArticle: boolean) => Role {
  const verdicts = new Map<string, Role>();
  return (element, inArticle) => {
    const { tag, attributes, block } = element;
    if (isUnseenTag(tag)) return 'unseen';
    const role = attributes.get('role') ?? '';
    if (tag === 'main' || role === 'main') return 'main';
    if (isFurnitureTag(tag) && !/^(?:note|doc-)/.test(role)) return 'furniture';
    if (tag === 'header' && !inArticle) return 'furniture';
    if (attributes.size === 0) return 'plain';
    const hidden = attributes.has('hidden') || UNSEEN_STYLE.test(attributes.get('style') ?? '');
    // Some pages hide their whole body until a script has run, so a hidden block may yet hold the article.
    if (hidden || attributes.get('aria-hidden') === 'true')
      return block ? 'furniture' : tag === 'img' ? 'plain' : 'unseen';
    if (isFurnitureRole(role)) return 'furniture';
    const names = namesOf(element);
    let verdict = verdicts.get(names);
    if (!verdict) {
      verdict = roleOfNames(names);
      verdicts.set(names, verdict);
    }
    // Within a sentence or a listing, `comment` and `menu` style the words.
    return verdict === 'furniture' && (!block || tag === 'tr' || tag === 'th' || tag === 'pre') ? 'plain' : verdict;
  };
}
