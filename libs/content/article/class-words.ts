// What the words in an element's class and id say of it. They are the web's common ones, never one site's.
import { oneOf } from './tags.ts';

/** What surrounds an article, unless the article turns out to lie inside it. */
type Furniture =
  /** A `nav`, a `footer`, or an ARIA role of that kind. */
  | 'landmark'
  | 'dialog'
  | 'hidden'
  /** Advertisements, share bars and comments. */
  | 'intrusion'
  /** Other articles, and newsletters. */
  | 'promotion'
  /** Who wrote it, when, and under which tags. */
  | 'credit'
  /** A notice about cookies, or a text on that subject. */
  | 'consent'
  /** Named like a part of the site, such as `menu` or `login`, which may as well be its subject. */
  | 'chrome'
  | 'aside';

/** `unseen` is never text. `body` is named as an article's text, and `gallery` as pictures or their credits. */
export type ElementRole = Furniture | 'unseen' | 'main' | 'body' | 'gallery' | 'plain';

type Verdict = ElementRole | 'header';

/** Where a name has words of several roles, the first here decides. */
const WORDS: readonly (readonly [ElementRole, string])[] = [
  [
    'intrusion',
    `comment comments commentlist commentaires comentarios commenti kommentare disqus respond replies
    share shares sharing sharedaddy sharebar addthis social sponsor sponsored ad ads adv advert adverts advertisement
    advertising adsense publicidad publicidade publicite werbung outbrain taboola`,
  ],
  [
    'promotion',
    `related relatedposts recommended recommendations popular trending recirculation recirc readnext promo promos
    newsletter subscribe subscription signup cta`,
  ],
  ['credit', 'byline bio tags meta copyright foot'],
  ['consent', 'cookie cookies consent gdpr'],
  [
    'chrome',
    `nav navbar navigation navheader docnav topnav subnav sidenav menu menubar submenu crumbs breadcrumb breadcrumbs
    pager pagination masthead topbar toolbar rail skip skiplink banner login popup modal`,
  ],
  ['gallery', 'credit credits gallery slideshow'],
];
const ROLES = new Map(WORDS.flatMap(([role, words]) => words.split(/\s+/).map((word) => [word, role] as const)));
/** Most names fail this one search, and need no closer look. */
const ANY_WORD = new RegExp([...ROLES.keys(), 'footer|side-?bar|header|content|body|text'].join('|'));
const WORD = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g;
const BODY_NAME = /(?:entry|article|post|story)[-_]{0,2}(?:content|body|text)(?:\s|$)/;
const HEADER_NAME = /(?:^|\s)(?:(?:site|page|global|main|top)[-_]?)?header(?:\s|$)/;
/** Classes that tell of an element's state, topic or styling, such as `has-sidebar`, `tag-social` and `md:ad-4`. */
const INCIDENTAL_CLASS = /(?:^|\s)(?:(?:has|no|with|is|tag|category|language|highlight)[-_]\S*|[\w-]*[:[]\S*)/g;

const isOverlayWord = oneOf('popup modal overlay dialog banner bar notice');

function judge(allNames: string): Verdict {
  const names = allNames.replace(INCIDENTAL_CLASS, '');
  const words = (names.match(WORD) ?? []).map((word) => word.toLowerCase());
  const lower = names.toLowerCase();
  const roles = words.map((word) => ROLES.get(word));
  if (roles.includes('consent') && words.some(isOverlayWord)) return 'dialog';
  // A post that the article quotes is no share bar.
  if (words.includes('social') && lower.includes('embed')) return 'plain';
  if (lower.includes('footer')) roles.push('credit');
  const role = WORDS.find(([each]) => roles.includes(each))?.[0];
  if (role && role !== 'gallery') return role;
  if (lower.includes('sidebar') || lower.includes('side-bar')) return 'aside';
  if (role) return role;
  if (BODY_NAME.test(lower)) return 'body';
  return HEADER_NAME.test(lower) ? 'header' : 'plain';
}

const MAX_VERDICTS = 5000;
/** A site's names recur, within a page and from page to page. */
const verdicts = new Map<string, Verdict>();

export function verdictOfNames(names: string): Verdict {
  if (!names) return 'plain';
  let verdict = verdicts.get(names);
  if (!verdict) {
    verdict = ANY_WORD.test(names.toLowerCase()) ? judge(names) : 'plain';
    if (verdicts.size === MAX_VERDICTS) verdicts.clear();
    // Copied, since a string cut from a page keeps the page alive.
    verdicts.set(Buffer.from(names).toString(), verdict);
  }
  return verdict;
}
