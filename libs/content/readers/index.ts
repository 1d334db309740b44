// What a stored page says, by its media type. The indexer, the exports, the rules and the console all read pages
// through here, so they agree. A reader's packages are loaded with the first page of its type.
import type { DocumentFormat } from '../convert/index.ts';
import { isHtml } from '../parse/media-type.ts';
import { type ContentPart, type ContentReader, type ContentSource, lazy, type PageContent } from './content.ts';
import { DOCX, MARKDOWN, PDF, typeToReadAs } from './document-type.ts';

export type { ContentPart, ContentSource, PageContent } from './content.ts';
export { lazy } from './content.ts';
export { MAX_DOCUMENT_BYTES, sniffDocumentType, typeToReadAs } from './document-type.ts';

interface ReaderEntry {
  readonly accepts: (mediaType: string) => boolean;
  /** Listed here so that a caller can pass over a page without reading its body. */
  readonly parts: readonly ContentPart[];
  /** The start of such a body is of no use without the rest. */
  readonly needsWholeBody?: boolean;
  readonly load: () => Promise<ContentReader>;
}

const documentReader = (format: DocumentFormat, ...mediaTypes: string[]): ReaderEntry => ({
  accepts: (mediaType) => mediaTypes.includes(mediaType),
  parts: ['article', 'links', 'markdown', 'metadata'],
  needsWholeBody: format !== 'markdown',
  load: lazy(async () => (await import('./converted.ts')).converterOf(format)),
});

/** The first entry that accepts a media type reads it. */
const readers: readonly ReaderEntry[] = [
  {
    accepts: isHtml,
    parts: ['article', 'links', 'markdown', 'metadata', 'document', 'anchors'],
    load: lazy(async () => (await import('./html.ts')).openHtml),
  },
  {
    accepts: (mediaType) => mediaType === 'text/plain',
    parts: ['article', 'links', 'markdown'],
    load: lazy(async () => (await import('./plain-text.ts')).openPlainText),
  },
  documentReader('pdf', PDF, 'application/x-pdf'),
  documentReader('docx', DOCX),
  documentReader('markdown', MARKDOWN, 'text/x-markdown'),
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

export const needsWholeBody = (mediaType: string | null): boolean => readerFor(mediaType)?.needsWholeBody ?? false;

export const emptyContent = (title: string | null): PageContent => ({
  title,
  article: () => undefined,
  links: () => [],
  anchors: () => undefined,
  markdown: async () => undefined,
  metadata: async () => undefined,
  document: async () => undefined,
});

/** A page whose media type has no reader has only its record's title. */
export async function openContent(source: ContentSource): Promise<PageContent> {
  const open = await readerFor(typeToReadAs(source.record))?.load();
  return { ...emptyContent(source.record.title), ...(await open?.(source)) };
}
