import { decodeText, isSitemap, readSitemap, sniffEncoding } from '../../content/index.ts';
import { type ContentSource, openContent, type PageContent } from '../../content/readers/index.ts';
import { isSuccess, type PageRecord } from '../../model/index.ts';

/** Beyond this, a body with no main text is compared by its digest. */
const MAX_PLAIN_BYTES = 4 * 1024 * 1024;
const PLAIN_TYPE = /^text\/|[/+](json|xml|javascript)$/;

/** The options that say what is compared. */
export interface Comparison {
  readonly compareField: readonly string[];
  readonly compareSelector: readonly string[];
  readonly compareIgnore: readonly RegExp[];
}

export interface Compared {
  readonly text: string;
  /** The options name fields or elements, and the page has none of them. Its main text stands in. */
  readonly lacksNamedParts: boolean;
}

/** A version with its body, or with its DOM if it was rendered. */
export interface ComparedSource extends Pick<ContentSource, 'headers' | 'body'> {
  readonly record: PageRecord;
}

export const namesParts = ({ compareField, compareSelector }: Comparison): boolean =>
  compareField.length + compareSelector.length > 0;

/** It loads cheerio, which the main text does not need. */
const loadDocuments = () => import('../../content/document/index.ts');

function fieldLines({ fields = {} }: PageRecord, names: readonly string[] = Object.keys(fields).sort()): string[] {
  return names.flatMap((name) => {
    const value = Object.hasOwn(fields, name) ? fields[name] : null;
    if (value === null || value === undefined) return [];
    return `${name}: ${typeof value === 'string' ? value : JSON.stringify(value, null, 2)}`;
  });
}

async function selectedLines(content: PageContent, selectors: readonly string[]): Promise<string[]> {
  const document = selectors.length > 0 ? await content.document() : undefined;
  if (!document) return [];
  const { withinTime } = await loadDocuments();
  const { readWholeText } = await import('../../content/article/index.ts');
  const { $ } = document;
  return withinTime(() =>
    selectors.flatMap((selector) => [...document.find(selector)].map((element) => readWholeText($.html(element)))),
  );
}

/** A sitemap or feed is what it lists, whenever it says that it was built. */
async function listedText(body: Buffer, url: string): Promise<string> {
  const dates = new Map<string, string>();
  const urls: string[] = [];
  const reading = readSitemap(body, url, (entry, at) => dates.set(entry.url, ` ${new Date(at).toISOString()}`));
  for await (const batch of reading) for (const entry of batch) urls.push(entry.url);
  return urls.map((listed) => listed + (dates.get(listed) ?? '')).join('\n');
}

async function mainText({ record, headers, body }: ComparedSource, content: PageContent): Promise<string> {
  const { url, contentType, contentDigest, digest } = record;
  if (isSitemap(body, url, contentType)) return listedText(body, url);
  const article = content.article();
  if (article) return article.text || (content.title ?? '');
  if (!PLAIN_TYPE.test(contentType ?? '') || body.length > MAX_PLAIN_BYTES) return contentDigest ?? digest ?? '';
  return decodeText(body, sniffEncoding(body, headers.get('content-type')?.join(', ')).charset);
}

async function withoutIgnored(text: string, patterns: readonly RegExp[]): Promise<string> {
  if (patterns.length === 0) return text;
  const { withinTime } = await loadDocuments();
  const rest = withinTime(() => patterns.reduce((left, pattern) => left.replace(pattern, ''), text));
  // A match that comes and goes must not show in the white space that it leaves.
  const lines = rest.split('\n').map((line) => line.replace(/\s+/g, ' ').trim());
  return lines.filter((line) => line !== '').join('\n');
}

/** Of a version that is no success. An error page says nothing. */
export const comparedWithoutBody = ({ location }: PageRecord): Compared => ({
  text: location ? `Redirects to ${location}` : '',
  lacksNamedParts: true,
});

/** The fields and elements that the options name, or else the main text and all fields, less what is to be ignored. */
export async function comparedOf(source: ComparedSource, comparison: Comparison): Promise<Compared> {
  const { record } = source;
  if (!isSuccess(record) || record.location) return comparedWithoutBody(record);
  const content = await openContent(source);
  const named = [
    ...fieldLines(record, comparison.compareField),
    ...(await selectedLines(content, comparison.compareSelector)),
  ];
  const parts = named.length > 0 ? named : [await mainText(source, content), ...fieldLines(record)];
  return {
    text: await withoutIgnored(parts.join('\n'), comparison.compareIgnore),
    lacksNamedParts: namesParts(comparison) && named.length === 0,
  };
}
