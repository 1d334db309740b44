import { dirname, join } from 'node:path';
import { type Bytes, chunksOf, inMemory, MAX_BUFFERED_BYTES } from '../../base/bytes/index.ts';
import { messageOf, UserError } from '../../base/index.ts';
import { DecodedStream, decodeIfSmall, readDecoded } from '../../http/index.ts';
import type { PageRecord, WarcPointer } from '../../model/index.ts';
import { CrawlFolder, damageAt, foldersWithId, UnreadableRecord } from '../folder/index.ts';
import { type HttpMessage, openRecord, parseHttpResponse, type WarcRecord } from '../warc/index.ts';
import { followingMoves } from './moves.ts';

/** What a reader holds of a page's content, unless it asks for more. */
const MAX_HELD_BYTES = 50 * 1024 * 1024;
/** For a cut body whose record does not say where its content ends, as in a crawl by 0.1.0. */
const MAX_INFLATED_BYTES = 128 * 1024 * 1024;

export interface StoredResponse extends HttpMessage {
  /** The body, decompressed. */
  readonly content: Buffer;
}

/** A stored body whose content coding cannot be undone. Its bytes are not what its media type says. */
export class UndecodableBody extends UserError {
  constructor(fault: string) {
    super(`The body cannot be read, as ${fault}.`);
  }
}

type BodyPointers = Pick<PageRecord, 'warc' | 'original'>;
export type ContentCut = Pick<PageRecord, 'truncated' | 'contentCutAt'>;
type BodyRecord = BodyPointers & ContentCut;

/** Content ends where the crawl cut it, so a stored decompression bomb costs a reader no more than it did the worker. */
const contentLimit = ({ truncated, contentCutAt }: ContentCut, body: Bytes): number =>
  contentCutAt ?? (truncated ? Math.max(body.length, MAX_INFLATED_BYTES) : Infinity);

/** What a rendered page loaded has no record that says where its content ends, so it gets the limit of a cut body. */
export const RESOURCE_CUT: ContentCut = { truncated: true };

const earlierFolders = new WeakMap<CrawlFolder, Map<string, CrawlFolder>>();

/** The folder of a crawl that this one builds on. It lies beside it under any name, or was set aside by --fresh. */
export async function earlierFolder(
  folder: CrawlFolder,
  { crawl, id }: { crawl: string; id: string },
): Promise<CrawlFolder> {
  if (id === folder.id) return folder;
  const known = earlierFolders.get(folder) ?? new Map<string, CrawlFolder>();
  earlierFolders.set(folder, known);
  const data = dirname(folder.path);
  const places = [
    () => known.get(id),
    () => CrawlFolder.find(data, crawl, folder.storeRoot),
    () => CrawlFolder.find(join(data, '.replaced'), `${crawl}-${id}`),
    async () => (await foldersWithId(data, id))[0],
    async () => (await foldersWithId(join(data, '.replaced'), id))[0],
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

/** A record as it lies in its file: in memory if it has at most `maxBytes`. */
export async function storedBytes(
  folder: CrawlFolder,
  pointer: WarcPointer,
  maxBytes = MAX_BUFFERED_BYTES,
): Promise<Bytes> {
  const { file, offset, length } = pointer;
  async function open(at: WarcPointer): Promise<Bytes> {
    if (length <= maxBytes) return folder.slice(at.file, at.offset, length);
    // A file that has gone must show now, while the record can be looked for elsewhere.
    await folder.slice(at.file, at.offset, 1);
    return { length, chunks: () => folder.chunks(at.file, at.offset, at.offset + length) };
  }
  return followingMoves(folder, pointer, open).catch((error: unknown) => {
    if (error instanceof UserError) throw error;
    throw new UnreadableRecord(`Cannot read ${file}: ${messageOf(error)}`, damageAt(folder, file, offset));
  });
}

export function unreadableAt(folder: CrawlFolder, { file, offset }: WarcPointer, error: unknown): UserError {
  if (error instanceof UserError) return error;
  const message = `Cannot read the record at byte ${offset} of ${file}: ${messageOf(error)}`;
  return new UnreadableRecord(message, damageAt(folder, file, offset));
}

/** A body of more than `maxBytes` is left where it is, and read each time it is asked for. */
export async function readResponse(
  folder: CrawlFolder,
  pointer: WarcPointer,
  maxBytes = MAX_BUFFERED_BYTES,
): Promise<HttpMessage & Pick<WarcRecord, 'fields'>> {
  function explain(error: unknown): never {
    throw unreadableAt(folder, pointer, error);
  }
  const { fields, block } = await openRecord(await storedBytes(folder, pointer, maxBytes), maxBytes).catch(explain);
  const message = await parseHttpResponse(block).catch(explain);
  const { body } = message;
  if (Buffer.isBuffer(body)) return { ...message, fields };
  const chunks = async function* (): AsyncGenerator<Buffer> {
    try {
      yield* chunksOf(body);
    } catch (error) {
      explain(error);
    }
  };
  return { ...message, fields, body: { length: body.length, chunks } };
}

/** A rendered page's DOM or screenshot. */
export async function readDerived(folder: CrawlFolder, pointer: WarcPointer, limit?: number): Promise<Buffer> {
  const { block } = await openRecord(await storedBytes(folder, pointer), MAX_BUFFERED_BYTES);
  return inMemory(block, limit);
}

/** The response behind a record, with its body as it came. Undefined where none came. */
export async function readStoredMessage(
  folder: CrawlFolder,
  { warc, original }: BodyPointers,
): Promise<HttpMessage | undefined> {
  if (!warc) return undefined;
  const home = await locateBody(folder, { warc, original });
  return readResponse(home.folder, home.warc);
}

/** As `readStoredMessage`, but a large body is read through once, so that damage shows before any of it is used. */
export async function readCheckedMessage(folder: CrawlFolder, record: BodyPointers): Promise<HttpMessage | undefined> {
  const message = await readStoredMessage(folder, record);
  if (message) for await (const _ of chunksOf(message.body));
  return message;
}

/** The response behind a record, with up to `limit` bytes of its content in memory. It may throw UndecodableBody. */
export async function readStoredResponse(
  folder: CrawlFolder,
  record: BodyRecord,
  limit = MAX_HELD_BYTES,
): Promise<StoredResponse | undefined> {
  const message = await readStoredMessage(folder, record);
  if (!message) return undefined;
  const { status, headers, body } = message;
  const { bytes, fault } = await readDecoded(body, headers, Math.min(limit, contentLimit(record, body)));
  if (fault) throw new UndecodableBody(fault);
  return { status, headers, body, content: bytes };
}

/** All of a response's content, a piece at a time. It may throw UndecodableBody. */
export async function streamContent(
  record: ContentCut,
  { body, headers }: HttpMessage,
): Promise<AsyncIterable<Buffer>> {
  const limit = contentLimit(record, body);
  const small = Buffer.isBuffer(body) && decodeIfSmall(body, headers, limit);
  const decoded = small || (await DecodedStream.open(body, headers, limit));
  if (decoded.fault) throw new UndecodableBody(decoded.fault);
  return decoded instanceof DecodedStream ? decoded.chunks() : chunksOf(decoded.bytes);
}
