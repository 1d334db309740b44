import { elementReader, type XmlElement } from './elements.ts';
import { type DateListener, type EntryReader, endOfDate, entryOf, isAbsolute, type SitemapEntry } from './entry.ts';

/** What a `loc` names, by the element that holds it. */
const KINDS = new Map<string, SitemapEntry['kind']>([
  ['url', 'page'],
  ['urlset', 'page'],
  ['sitemap', 'sitemap'],
  ['sitemapindex', 'sitemap'],
]);
const DATE_NAMES = ['lastmod', 'updated', 'modified', 'pubdate', 'date'];
const MEDIA_PREFIXES = ['image', 'video', 'media'];

/** Reads a sitemap, a sitemap index, RSS or Atom. Elements are known by name, as sites get namespaces wrong. */
export function xmlReader(url: string, onDate?: DateListener): EntryReader {
  let entries: SitemapEntry[] = [];
  /** By the element that holds them, such as `url` or `item`. */
  const linked = new WeakMap<XmlElement, SitemapEntry>();
  const dates = new WeakMap<XmlElement, number>();
  const guids = new WeakMap<XmlElement, string>();

  const write = elementReader(url, (element, parent) => {
    const { name, text, attributes } = element;
    if (MEDIA_PREFIXES.includes(element.prefix)) return;
    const add = (address: string, kind: SitemapEntry['kind'], holder = parent): void => {
      for (const entry of entryOf(address, element.base, kind)) {
        entries.push(entry);
        linked.set(holder, entry);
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
      add(guids.get(element) ?? '', 'page', element);
    } else if (onDate && DATE_NAMES.includes(name)) {
      dates.set(parent, Math.max(dates.get(parent) ?? 0, endOfDate(text) || 0));
    }
    const entry = onDate && linked.get(element);
    const modifiedAt = entry && dates.get(element);
    if (modifiedAt) onDate(entry, modifiedAt);
  });

  return (text) => {
    entries = [];
    write(text);
    return entries;
  };
}
