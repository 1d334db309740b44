// Servers often send a document as "some bytes" or "some text". Then its signature or its name tells what it is.
import type { PageRecord } from '../../model/index.ts';

export const PDF = 'application/pdf';
export const DOCX = 'application/vnd.openxmlformats-officedocument.wordprocessingml.document';
export const MARKDOWN = 'text/markdown';

/** A larger document is not read. A worker holds little more of one body in memory. */
export const MAX_DOCUMENT_BYTES = 50_000_000;

const VAGUE_TYPE = /^text\/plain$|\/(?:x-)?(?:octet-stream|binary|download|force-download|zip|zip-compressed|msword)$/;

const TYPES_BY_EXTENSION = new Map(Object.entries({ pdf: PDF, docx: DOCX, md: MARKDOWN, markdown: MARKDOWN }));

function typeOfName(name: string): string | undefined {
  if (/(?:^|\/)llms(?:-full)?\.txt$/.test(name)) return MARKDOWN;
  return TYPES_BY_EXTENSION.get(name.slice(name.lastIndexOf('.') + 1).toLowerCase());
}

export type TypedRecord = Pick<PageRecord, 'url' | 'contentType' | 'readAs'>;

/** The media type that chooses a page's reader. It needs no body. */
export function typeToReadAs({ url, contentType, readAs }: TypedRecord): string | null {
  if (readAs) return readAs;
  if (!VAGUE_TYPE.test(contentType ?? '')) return contentType;
  return typeOfName(url.replace(/[?#].*/s, '')) ?? contentType;
}

/** What the response shows a vaguely labelled body to be. */
export function sniffDocumentType(
  contentType: string | null,
  headers: ReadonlyMap<string, readonly string[]>,
  body: Buffer,
): string | undefined {
  if (!VAGUE_TYPE.test(contentType ?? '')) return undefined;
  if (body.toString('latin1', 0, 5) === '%PDF-') return PDF;
  const [, name] = /filename\*?\s*=\s*"?([^";]+)/i.exec(headers.get('content-disposition')?.[0] ?? '') ?? [];
  return name === undefined ? undefined : typeOfName(name.trim());
}
