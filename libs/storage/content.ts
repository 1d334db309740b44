import {
  type ContentPart,
  emptyContent,
  hasContentPart,
  openContent,
  type PageContent,
} from '../content/readers/index.ts';
import type { PageRecord } from '../model/index.ts';
import { readStoredResponse, UndecodableBody } from './archive/index.ts';
import type { CrawlFolder } from './folder/index.ts';

/**
 * What the page behind a record says. Undefined where no response came, or where its media type lacks the part that
 * the caller `needs`: such a body is not even read.
 */
export async function readStoredContent(
  folder: CrawlFolder,
  record: PageRecord,
  { needs, maxBytes }: { readonly needs: ContentPart; readonly maxBytes?: number },
): Promise<PageContent | undefined> {
  if (!hasContentPart(record.contentType, needs)) return undefined;
  try {
    const response = await readStoredResponse(folder, record, maxBytes);
    return response && (await openContent({ record, headers: response.headers, body: response.content }));
  } catch (error) {
    if (!(error instanceof UndecodableBody)) throw error;
    return { ...emptyContent(null), unreadable: 'undecodable' };
  }
}
