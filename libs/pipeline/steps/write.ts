import { type Bytes, chunksOf } from '../../base/bytes/index.ts';
import type { Response } from '../../http/fetch/index.ts';
import { withoutFragment } from '../../model/index.ts';
import {
  digestOf,
  digestOfChunks,
  type Exchange,
  exchangeRecords,
  freshenedHead,
  headBytes,
  headersOf,
  spoolExchange,
} from '../../storage/index.ts';
import type { Turn } from '../turn.ts';
import type { Visit, VisitChange } from '../visit.ts';
import { streaming } from '../visit-memory.ts';

type Packer = Pick<Turn, 'settings' | 'credentials' | 'spooler'>;

const dateOf = ({ startedAt }: Response): string => new Date(startedAt).toISOString();

function exchangeOf(
  { entry, request, unchanged }: Visit,
  response: Response,
  digest: string,
  { credentials }: Packer,
): Exchange<Bytes> {
  const { address, protocol, body, truncated } = response;
  const requestHead = credentials?.maskRequest(response.requestHead) ?? response.requestHead;
  const received = credentials?.maskResponse(response.head) ?? response.head;
  const wasNotModified = unchanged?.profile === 'server-not-modified';
  const head = wasNotModified ? headBytes(freshenedHead(unchanged.earlier.message, headersOf(received))) : received;
  const revisit = unchanged && { profile: unchanged.profile, ...unchanged.earlier.refersTo };
  return {
    url: withoutFragment(entry.url),
    date: dateOf(response),
    address,
    protocol,
    requestHead,
    requestBody: request.body,
    head,
    body,
    digest: unchanged?.profile === 'server-not-modified' ? (unchanged.earlier.digest ?? digest) : digest,
    truncated,
    revisit,
  };
}

function recordOf(
  { record, unchanged }: Visit,
  { status, ms }: Response,
  { body, truncated, digest, date }: Exchange<Bytes>,
  contentDigest: string | undefined,
): Visit['record'] {
  return {
    status,
    bytes: body.length,
    truncated: truncated !== null || record.truncated === true,
    digest,
    fetchedAt: date,
    ms,
    ...(unchanged && { original: unchanged.earlier.original }),
    ...(contentDigest && contentDigest !== digest && { contentDigest }),
  };
}

function packSmall(visit: Visit, response: Response, body: Buffer, turn: Packer): VisitChange {
  const { content } = visit;
  const exchange = { ...exchangeOf(visit, response, digestOf(body), turn), body };
  const records = exchangeRecords(exchange, turn.settings.compress === 'gzip');
  return {
    warc: records.map(({ type, bytes }) => ({ type, bytes: turn.spooler.keep(bytes) })),
    record: recordOf(visit, response, exchange, content && content !== body ? digestOf(content) : undefined),
  };
}

async function packLarge(visit: Visit, response: Response, turn: Packer): Promise<VisitChange> {
  const { body } = response;
  const content = visit.content && (visit.wholeContent ?? visit.content);
  const exchange = exchangeOf(visit, response, await digestOfChunks(chunksOf(body)), turn);
  const contentDigest = content && content !== body ? await digestOfChunks(chunksOf(content)) : undefined;
  return {
    warc: await spoolExchange(exchange, turn.settings.compress === 'gzip', turn.spooler),
    record: recordOf(visit, response, exchange, contentDigest),
  };
}

/** Makes the WARC records. They reach storage with the rest of the turn's, in one batch. */
export const packRecords = (visit: Visit, turn: Packer): VisitChange | undefined | Promise<VisitChange> => {
  const { entry, response } = visit;
  if (!response) return undefined;
  const { status, body, ms } = response;
  if (entry.kind === 'check') return { record: { status, fetchedAt: dateOf(response), ms, truncated: false } };
  if (Buffer.isBuffer(body) && !visit.wholeContent) return packSmall(visit, response, body, turn);
  return streaming.run(() => packLarge(visit, response, turn));
};
