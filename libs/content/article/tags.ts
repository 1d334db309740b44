// What HTML says of its elements.
import { RAW_TEXT, traitsOf } from '../parse/elements.ts';
import type { Attributes } from './attributes.ts';

export interface PageElement {
  tag: string;
  block: boolean;
  attributes: Attributes;
  parent: PageElement | undefined;
  children: (PageElement | string)[];
}

export function oneOf(words: string): (word: string) => boolean {
  const set = new Set(words.trim().split(/\s+/));
  return (word) => set.has(word);
}

export const isVoid = oneOf('area base basefont br col embed frame hr img input link meta param source track wbr');

export const isHeading = (tag: string): boolean =>
  tag === 'h1' || tag === 'h2' || tag === 'h3' || tag === 'h4' || tag === 'h5' || tag === 'h6';

export const isBlock = oneOf(`
  address article aside blockquote caption center dd details dialog dir div dl dt fieldset figcaption figure footer form
  h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre section summary table tbody td tfoot th thead tr
  ul xmp`);

/** What follows from a tag's name. */
export interface TagKind {
  readonly name: string;
  readonly isBlock: boolean;
  readonly isVoid: boolean;
  readonly holdsRawText: boolean;
}

const MAX_KINDS = 1000;
const MAX_KEPT_NAME = 100;
const kinds = new Map<string, TagKind>();

/** The same text as an object's key, which holds no page alive and is compared with a literal at a glance. */
const interned = (name: string): string => Object.keys({ [name]: true })[0] ?? name;

export function kindOf(tag: string): TagKind {
  const known = kinds.get(tag);
  if (known) return known;
  const name = interned(tag);
  const kind = { name, isBlock: isBlock(name), isVoid: isVoid(name), holdsRawText: (traitsOf(name) & RAW_TEXT) !== 0 };
  if (kinds.size === MAX_KINDS) kinds.clear();
  if (name.length <= MAX_KEPT_NAME) kinds.set(name, kind);
  return kind;
}

/** For each start tag with rules of its own: the open elements that it ends, and those that it does not look past. */
const IMPLIED_ENDS = new Map(
  (
    [
      ['li', 'li', 'ul ol menu dir td th'],
      ['dt dd', 'dt dd', 'dl td th'],
      ['td th', 'td th', 'tr table'],
      ['tr', 'tr', 'table'],
      ['tbody tfoot', 'thead tbody', 'table'],
      ['a', 'a', 'td th'],
      ['rt', 'rt rp', 'ruby'],
    ] as const
  ).flatMap(([tags, ends, stops]) => tags.split(' ').map((tag) => [tag, { ends: oneOf(ends), stops: oneOf(stops) }])),
);

/** The open element whose end tag was left out before this start tag. */
export function endsWhenOpening(tag: string, current: PageElement): PageElement | undefined {
  const rule = IMPLIED_ENDS.get(tag);
  for (let open: PageElement | undefined = current; open; open = open.parent) {
    if (rule ? rule.ends(open.tag) : open.tag === 'p') return open;
    if (rule ? rule.stops(open.tag) : open.block) break;
  }
  return undefined;
}
