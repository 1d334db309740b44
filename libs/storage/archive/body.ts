import { dirname, join } from 'node:path';
import { messageOf, UserError } from '../../base/index.ts';
import { decodeBody } from '../../http/index.ts';
import type { PageRecord, WarcPointer } from '../../model/index.ts';
import { CrawlFolder } from '../folder/index.ts';
import { type HttpMessage, parseHttpResponse, parseRecord, type WarcRecord } from '../warc/index.ts';

/** Bounds what a stored decompression bomb can cost a reader. */
const MAX_CONTENT = 128 * 1024 * 1024;

export interface StoredResponse extends HttpMessage {
  /** The body, decompressed. */
  readonly content: Buffer;
}

const earlierFolders = new WeakMap<CrawlFolder, Map<string, CrawlFolder>>();

/** The folder of a crawl that this one builds on. It lies beside it, or was set aside by --fresh. */
export async function earlierFolder(
  folder: CrawlFolder,
  { crawl, id }: { crawl: string; id: string },
): Promise<CrawlFolder> {
  const known = earlierFolders.get(folder) ?? new Map<string, CrawlFolder>();
  earlierFolders.set(folder, known);
  const data = dirname(folder.path);
  const places = [
    () => known.get(id),
    () => CrawlFolder.find(data, crawl, folder.store?.slice(0, folder.store.lastIndexOf('/'))),
    () => CrawlFolder.find(join(data, '.replaced'), `${crawl}-${id}`),
  ];
  for (const look of places) {
    const found = await look();
    if (found?.id !== id) continue;
    known.set(id, found);
    return found;
  }
  throw new UserError(
    `${folder.name} builds on the crawl ${crawl}, which is no longer in ${data}. Put its folder back.`,
  );
}

/** Where a record's body is: in its own crawl, or for a page that had not changed, in a baseline. */
export async function locateBody(
  folder: CrawlFolder,
  { warc, original }: Pick<PageRecord, 'original'> & { readonly warc: WarcPointer },
): Promise<{ folder: CrawlFolder; warc: WarcPointer }> {
  return original ? { folder: await earlierFolder(folder, original), warc: original } : { folder, warc };
}

export async function readResponse(
  folder: CrawlFolder,
  { file, offset, length }: WarcPointer,
): Promise<HttpMessage & Pick<WarcRecord, 'fields'>> {
  const stored = await folder.slice(file, offset, length).catch((error: unknown) => {
    throw error instanceof UserError ? error : new UserError(`Cannot read ${file}: ${messageOf(error)}`);
  });
  try {
    const { fields, block } = parseRecord(stored);
    return { ...parseHttpResponse(block), fields };
  } catch (error) {
    throw new UserError(`Cannot read the record at byte ${offset} of ${file}: ${messageOf(error)}`);
  }
}

/** The response behind a record, or undefined where none came. */
export async function readStoredResponse(
  folder: CrawlFolder,
  { warc, original }: Pick<PageRecord, 'warc' | 'original'>,
  limit = MAX_CONTENT,
): Promise<StoredResponse | undefined> {
  if (!warc) return undefined;
  const home = await locateBody(folder, { warc, original });
  const { status, headers, body } = await readResponse(home.folder, home.warc);
  return { status, headers, body, content: decodeBody(body, headers.get('content-encoding'), limit).bytes };
}
