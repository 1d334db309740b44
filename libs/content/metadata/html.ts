import { type Document, TimeLimitError, withinTime } from '../document/index.ts';
import { readCredits } from './credits.ts';
import { readJsonLd } from './json-ld.ts';
import type { BodyMetadata, PageMetadata } from './metadata.ts';
import { readMicrodata } from './microdata.ts';

const OPEN_GRAPH_PREFIX = /^(?:og|article|book|profile|product|music|video):/;

function tagsOf(document: Document): Map<string, string[]> {
  const tags = new Map<string, string[]>();
  for (const { attribs } of document.find('meta[content]').toArray()) {
    const content = attribs.content?.trim();
    if (!content) continue;
    for (const name of new Set([attribs.property, attribs.name].map((each) => each?.trim().toLowerCase()))) {
      if (!name) continue;
      const contents = tags.get(name) ?? [];
      contents.push(content);
      tags.set(name, contents);
    }
  }
  return tags;
}

function openGraphOf(tags: ReadonlyMap<string, string[]>): PageMetadata['openGraph'] {
  const properties = [...tags].filter(([name]) => OPEN_GRAPH_PREFIX.test(name));
  return Object.fromEntries(
    properties.map(([name, contents]) => {
      const distinct = [...new Set(contents)];
      return [name.replace(/^og:/, ''), distinct.length > 1 ? distinct : distinct.join()];
    }),
  );
}

function alternatesOf(document: Document): Pick<PageMetadata, 'alternates'> {
  const alternates = document.find('link[rel~=alternate i][hreflang][href]').toArray();
  return {
    alternates: alternates.flatMap(({ attribs: { hreflang = '', href = '' } }) => {
      const url = document.resolve(href);
      return url ? [{ lang: hreflang.trim(), url }] : [];
    }),
  };
}

function readAll(document: Document): BodyMetadata {
  const sources = { ...readJsonLd(document), ...readMicrodata(document), tags: tagsOf(document) };
  return { ...sources, ...readCredits(sources), ...alternatesOf(document), openGraph: openGraphOf(sources.tags) };
}

export function readHtmlMetadata(document: Document): BodyMetadata {
  try {
    return withinTime(() => readAll(document));
  } catch (error) {
    // Both are the doing of a page that is nested many thousands deep.
    if (error instanceof TimeLimitError || error instanceof RangeError) return { isIncomplete: true };
    throw error;
  }
}
