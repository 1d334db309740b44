import { type Bytes, inMemory, MAX_BUFFERED_BYTES, Spool, type Spooler, SpoolFile } from '../../base/bytes/index.ts';
import type { Settings } from '../../config/index.ts';
import { isHtml, MAX_SITEMAP_BYTES, mediaTypeOf } from '../../content/index.ts';
import { locationOf, type Response } from '../../http/fetch/index.ts';
import { DecodedStream, decodeIfSmall, type Verdict } from '../../http/index.ts';
import { isSitemapFile, type QueueEntry } from '../../model/index.ts';
import type { Turn } from '../turn.ts';
import { changed, type Visit } from '../visit.ts';
import { streaming } from '../visit-memory.ts';

/** Steps get all of the content up to this size, which is a sitemap's limit. */
const MAX_READ_BYTES = MAX_SITEMAP_BYTES;
/** Of more, they get this much. */
const START_BYTES = 16 * 1024 * 1024;

export const contentTypeOf = (response: Response): string | undefined =>
  response.headers.get('content-type')?.join(', ');

/** A sitemap may be as large as its protocol allows, whatever the limit for pages. */
export function sizeLimitOf({ url, kind }: QueueEntry, { maxBodySize, sitemaps }: Settings): number {
  if (kind === 'check') return 1;
  const isSitemap = kind === 'sitemap' || (kind === 'seed' && sitemaps !== 'off' && isSitemapFile(url));
  return isSitemap ? Math.max(maxBodySize, MAX_SITEMAP_BYTES) : maxBodySize;
}

async function spoolContent(
  { body, headers }: Response,
  limit: number,
  spooler: Spooler,
): Promise<Verdict & { bytes: Bytes }> {
  const stream = await DecodedStream.open(body, headers, limit);
  // A baseline's body is copied, so that a plug-in can have all of it without waiting.
  const isAtHand = Buffer.isBuffer(body) || body instanceof SpoolFile;
  if (isAtHand && !stream.isEncoded && body.length <= limit)
    return { bytes: body, truncated: false, fault: stream.fault };
  const spool = new Spool(spooler);
  for await (const chunk of stream.chunks()) spool.add(chunk);
  const { truncated, endsEarly, fault } = stream;
  return { bytes: spool.bytes(), truncated, endsEarly, fault };
}

function withContent(
  visit: Visit,
  response: Response,
  content: Buffer,
  { truncated, endsEarly, fault }: Verdict,
): Visit {
  // The one byte of a link that is only checked tells nothing of its coding.
  const isRead = visit.entry.kind !== 'check';
  const isCut = isRead && endsEarly && !response.truncated;
  const change = {
    response: isCut ? { ...response, truncated: 'disconnect' as const } : response,
    record: { contentType: mediaTypeOf(contentTypeOf(response), content), truncated },
    wholeContent: undefined,
  };
  if (!fault || !isRead || locationOf(response, visit.entry.url)) return changed(visit, { ...change, content });
  return changed(visit, {
    ...change,
    content: undefined,
    outcome: { outcome: 'failed', reason: 'undecodable', detail: fault },
  });
}

/** The visit with this response, decompressed. It waits while the process holds enough content. */
export async function withResponse(visit: Visit, response: Response, { settings, memory }: Turn): Promise<Visit> {
  const { body, headers } = response;
  const limit = sizeLimitOf(visit.entry, settings);
  if (Buffer.isBuffer(body)) {
    const room = memory.waitForRoom();
    if (room) await room;
    const small = decodeIfSmall(body, headers, limit);
    memory.holdContent(small?.bytes.length ?? MAX_BUFFERED_BYTES);
    if (small) return withContent(visit, response, small.bytes, small);
  }
  memory.dropContent();
  const { bytes, ...verdict } = await streaming.run(() => spoolContent(response, limit, memory.spooler));
  const isWhole = bytes.length <= MAX_READ_BYTES;
  const length = isWhole ? bytes.length : START_BYTES;
  const room = memory.waitForRoom();
  if (room) await room;
  memory.holdContent(length);
  const sized =
    verdict.truncated && visit.entry.kind !== 'check' ? changed(visit, { record: { contentCutAt: limit } }) : visit;
  const read = withContent(sized, response, await inMemory(bytes, length), verdict);
  if (!(bytes instanceof SpoolFile) || !read.content) return read;
  const isPageCut = !isWhole && isHtml(read.record.contentType ?? null);
  return changed(read, { wholeContent: bytes, record: isPageCut ? { linksCut: true } : {} });
}
