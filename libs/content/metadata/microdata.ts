// Microdata by the HTML standard's algorithm for turning it into JSON.
import type { Document, Selection } from '../document/index.ts';
import type { MicrodataItem } from './metadata.ts';

type Element = Selection[number];

/** Nested properties and `itemref` can make the result far larger than the page, so it has a size of its own. */
const MAX_CHARACTERS = 4_000_000;
const CHARACTERS_OF_A_VALUE = 20;
const MAX_NESTING = 20;

const URL_ATTRIBUTES = new Map([
  ...['a', 'area', 'link'].map((tag) => [tag, 'href'] as const),
  ...['audio', 'embed', 'iframe', 'img', 'source', 'track', 'video'].map((tag) => [tag, 'src'] as const),
  ['object', 'data'],
]);
const TEXT_ATTRIBUTES = new Map(Object.entries({ data: 'value', meter: 'value', time: 'datetime' }));

const tokensOf = (value = ''): string[] => [...new Set(value.split(/\s+/).filter(Boolean))];
const isItem = ({ attribs }: Element): boolean => attribs.itemscope !== undefined;

class MicrodataReader {
  private readonly document: Document;
  private elementsById: Map<string | undefined, Element> | undefined;
  private room = MAX_CHARACTERS;

  constructor(document: Document) {
    this.document = document;
  }

  get isFull(): boolean {
    return this.room < 0;
  }

  /** `outer` are the items that this one lies in, which `itemref` may lead back to. */
  item(root: Element, outer: readonly Element[]): MicrodataItem {
    const path = [...outer, root];
    const properties = new Map<string, (string | MicrodataItem)[]>();
    for (const element of this.propertiesOf(root)) {
      if (isItem(element) && (path.includes(element) || path.length > MAX_NESTING)) continue;
      for (const name of tokensOf(element.attribs.itemprop)) {
        if (this.isFull) break;
        const value = isItem(element) ? this.item(element, path) : this.textOf(element);
        this.room -= CHARACTERS_OF_A_VALUE + name.length + (typeof value === 'string' ? value.length : 0);
        const values = properties.get(name) ?? [];
        values.push(value);
        properties.set(name, values);
      }
    }
    const { itemtype, itemid } = root.attribs;
    this.room -= (itemtype?.length ?? 0) + (itemid?.length ?? 0);
    return {
      ...(itemtype && { type: tokensOf(itemtype) }),
      ...(itemid && { id: itemid }),
      properties: Object.fromEntries(properties),
    };
  }

  private *propertiesOf(root: Element): Generator<Element> {
    const referred = tokensOf(root.attribs.itemref).flatMap((id) => this.elementWithId(id) ?? []);
    const pending = [...this.childrenOf(root), ...referred].reverse();
    const seen = new Set([root]);
    for (let element = pending.pop(); element; element = pending.pop()) {
      if (seen.has(element)) continue;
      seen.add(element);
      if (element.attribs.itemprop) yield element;
      if (!isItem(element)) for (const child of this.childrenOf(element).reverse()) pending.push(child);
    }
  }

  private childrenOf(element: Element): Element[] {
    return this.document.$(element).children().toArray();
  }

  private elementWithId(id: string): Element | undefined {
    // Reversed, so that the first element with an id wins.
    this.elementsById ??= new Map(
      this.document
        .find('[id]')
        .toArray()
        .reverse()
        .map((element) => [element.attribs.id, element]),
    );
    return this.elementsById.get(id);
  }

  /** Search engines take `content` from any element, and sites rely on that. */
  private textOf(element: Element): string {
    const { tagName, attribs } = element;
    const href = attribs[URL_ATTRIBUTES.get(tagName) ?? ''];
    if (attribs.content === undefined && href !== undefined) return this.document.resolve(href) ?? href;
    const text = attribs.content ?? attribs[TEXT_ATTRIBUTES.get(tagName) ?? ''] ?? this.document.$(element).text();
    return text.replace(/\s+/g, ' ').trim();
  }
}

export function readMicrodata(document: Document): { microdata: MicrodataItem[]; isIncomplete?: true } {
  const reader = new MicrodataReader(document);
  const microdata: MicrodataItem[] = [];
  for (const root of document.find('[itemscope]:not([itemprop])').toArray()) {
    if (!reader.isFull) microdata.push(reader.item(root, []));
  }
  return { microdata, ...(reader.isFull && { isIncomplete: true }) };
}
