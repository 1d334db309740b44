import {
  type ContentPart,
  emptyContent,
  hasContentPart,
  MAX_DOCUMENT_BYTES,
  needsWholeBody,
  openContent,
  type PageContent,
  typeToReadAs,
} from '../content/readers/index.ts';
import type { PageRecord } from '../model/index.ts';
import { readDerived, readStoredResponse, UndecodableBody } from './archive/index.ts';
import type { CrawlFolder } from './folder/index.ts';

/**
 * What the page behind a record says, as it was rendered if it was. Undefined where no response came, or where its
 * media type lacks the part that the caller `needs`: such a body is not even read.
 */
export async function readStoredContent(
  folder: CrawlFolder,
  record: PageRecord,
  { needs, maxBytes }: { readonly needs: ContentPart; readonly maxBytes?: number },
): Promise<PageContent | undefined> {
  const type = typeToReadAs(record);
  if (!hasContentPart(type, needs)) return undefined;
  const unreadable = record.unreadable ?? (needsWholeBody(type) && record.bytes > MAX_DOCUMENT_BYTES && 'too-large');
  // A crawl on a busy machine may have run out of time, which is worth another try.
  if (unreadable && unreadable !== 'too-slow') return { ...emptyContent(record.title), unreadable };
  try {
    const response = await readStoredResponse(folder, record, needsWholeBody(type) ? MAX_DOCUMENT_BYTES : maxBytes);
    if (!response) return undefined;
    const body = record.dom ? await readDerived(folder, record.dom, maxBytes) : response.content;
    return await openContent({ record, headers: response.headers, body });
  } catch (error) {
    if (!(error instanceof UndecodableBody)) throw error;
    return { ...emptyContent(null), unreadable: 'undecodable' };
  }
}
