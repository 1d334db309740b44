import { decodeBody } from '../coding/index.ts';
import { messageOf, UserError } from '../errors/index.ts';
import type { CrawlFolder } from '../folder/index.ts';
import { type HttpMessage, parseHttpResponse, parseRecord } from '../warc/index.ts';
import type { PageRecord } from './record.ts';

/** Bounds what a stored decompression bomb can cost a reader. */
const MAX_CONTENT = 128 * 1024 * 1024;

export interface StoredPage extends HttpMessage {
  /** The body, decompressed. */
  readonly content: Buffer;
}

/** The response behind a record, or undefined where none came. */
export async function readPage(
  folder: CrawlFolder,
  { warc }: Pick<PageRecord, 'warc'>,
  limit = MAX_CONTENT,
): Promise<StoredPage | undefined> {
  if (!warc) return undefined;
  try {
    const message = parseHttpResponse(parseRecord(await folder.slice(warc.file, warc.offset, warc.length)).block);
    return { ...message, content: decodeBody(message.body, message.headers.get('content-encoding'), limit).bytes };
  } catch (error) {
    throw new UserError(`Cannot read the record at byte ${warc.offset} of ${warc.file}: ${messageOf(error)}`);
  }
}
