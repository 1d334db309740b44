import { elementReader, type XmlElement } from './elements.ts';
import { type EntryReader, entryOf, isAbsolute, type SitemapEntry } from './entry.ts';

/** What a `loc` names, by the element that holds it. */
const KINDS = new Map<string, SitemapEntry['kind']>([
  ['url', 'page'],
  ['urlset', 'page'],
  ['sitemap', 'sitemap'],
  ['sitemapindex', 'sitemap'],
]);
const MEDIA_PREFIXES = ['image', 'video', 'media'];

/** Reads a sitemap, a sitemap index, RSS or Atom. Elements are known by name, as sites get namespaces wrong. */
export function xmlReader(url: string): EntryReader {
  let entries: SitemapEntry[] = [];
  const linked = new WeakSet<XmlElement>();
  const guids = new WeakMap<XmlElement, string>();

  const write = elementReader(url, (element, parent) => {
    const { name, text, attributes } = element;
    if (MEDIA_PREFIXES.includes(element.prefix)) return;
    const add = (address: string, kind: SitemapEntry['kind']): void => {
      for (const entry of entryOf(address, element.base, kind)) {
        entries.push(entry);
        linked.add(parent);
      }
    };
    const kind = KINDS.get(parent.name);
    if (kind && name === 'loc') {
      add(text, kind);
    } else if (kind && KINDS.has(name)) {
      // Some generators leave out the `loc` around the address.
      if (isAbsolute(text)) add(text, KINDS.get(name) ?? kind);
    } else if (name === 'link' && (parent.name === 'item' || parent.name === 'entry')) {
      if ((attributes.get('rel') ?? 'alternate') === 'alternate') add(attributes.get('href') ?? text, 'page');
    } else if (name === 'guid') {
      if (isAbsolute(text)) guids.set(parent, text);
    } else if (name === 'item' && !linked.has(element)) {
      add(guids.get(element) ?? '', 'page');
    }
  });

  return (text) => {
    entries = [];
    write(text);
    return entries;
  };
}
