// What a stored page says, by its media type. The indexer, the exports, the rules and the console all read pages
// through here, so they agree. A reader's packages are loaded with the first page of its type.
import { isHtml } from '../parse/media-type.ts';
import { type ContentPart, type ContentReader, type ContentSource, lazy, type PageContent } from './content.ts';

export type { ContentPart, ContentSource, PageContent } from './content.ts';
export { lazy } from './content.ts';

interface ReaderEntry {
  readonly accepts: (mediaType: string) => boolean;
  /** Listed here so that a caller can pass over a page without reading its body. */
  readonly parts: readonly ContentPart[];
  readonly load: () => Promise<ContentReader>;
}

/** The first entry that accepts a media type reads it. */
const readers: readonly ReaderEntry[] = [
  {
    accepts: isHtml,
    parts: ['article', 'links', 'markdown', 'document'],
    load: lazy(async () => (await import('./html.ts')).openHtml),
  },
  {
    accepts: (mediaType) => mediaType === 'text/plain',
    parts: ['article', 'markdown'],
    load: lazy(async () => (await import('./plain-text.ts')).openPlainText),
  },
  {
    accepts: (mediaType) => /[/+](html|xml)$/.test(mediaType),
    parts: ['document'],
    load: lazy(async () => (await import('./markup.ts')).openMarkup),
  },
];

const readerFor = (mediaType: string | null): ReaderEntry | undefined =>
  mediaType ? readers.find(({ accepts }) => accepts(mediaType)) : undefined;

/** Whether pages of this media type have that part. */
export const hasContentPart = (mediaType: string | null, part: ContentPart): boolean =>
  readerFor(mediaType)?.parts.includes(part) ?? false;

export const emptyContent = (title: string | null): PageContent => ({
  title,
  article: () => undefined,
  links: () => [],
  markdown: async () => undefined,
  document: async () => undefined,
});

/** A page whose media type has no reader has only its record's title. */
export async function openContent(source: ContentSource): Promise<PageContent> {
  const open = await readerFor(source.record.contentType)?.load();
  return { ...emptyContent(source.record.title), ...(await open?.(source)) };
}
