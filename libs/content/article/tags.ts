// What HTML says of its elements.

/** What is read of an element's attributes. A Map will do. */
export interface ElementAttributes extends Iterable<[name: string, value: string]> {
  readonly size: number;
  get(name: string): string | undefined;
  has(name: string): boolean;
}

export interface PageElement {
  tag: string;
  block: boolean;
  attributes: ElementAttributes;
  parent: PageElement | undefined;
  children: (PageElement | string)[];
}

export function oneOf(words: string): (word: string) => boolean {
  const set = new Set(words.trim().split(/\s+/));
  return (word) => set.has(word);
}

export const isVoid = oneOf('area base basefont br col embed frame hr img input link meta param source track wbr');

export const isHeading = oneOf('h1 h2 h3 h4 h5 h6');

export const isBlock = oneOf(`
  address article aside blockquote caption center dd details dialog dir div dl dt fieldset figcaption figure footer form
  h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre section summary table tbody td tfoot th thead tr
  ul xmp`);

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
