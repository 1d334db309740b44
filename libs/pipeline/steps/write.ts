import { digestOf, exchangeRecords } from '../../storage/index.ts';
import type { Turn } from '../turn.ts';
import type { Visit, VisitChange } from '../visit.ts';

/** Makes the WARC records. They reach storage with the rest of the turn's, in one batch. */
export function packRecords(
  { entry, response, content, record, unchanged }: Visit,
  { settings, credentials }: Turn,
): VisitChange | undefined {
  if (!response) return undefined;
  const { status, address, protocol, body, truncated, ms } = response;
  const date = new Date(response.startedAt).toISOString();
  if (entry.kind === 'check') return { record: { status, fetchedAt: date, ms, truncated: false } };
  const requestHead = credentials?.maskRequest(response.requestHead) ?? response.requestHead;
  const head = credentials?.maskResponse(response.head) ?? response.head;
  const digest = digestOf(body);
  const revisit = unchanged && { profile: unchanged.profile, ...unchanged.earlier.refersTo };
  const exchange = { url: entry.url, date, address, protocol, requestHead, head, body, digest, truncated, revisit };
  return {
    warc: exchangeRecords(exchange, settings.compress === 'gzip'),
    record: {
      status,
      bytes: body.length,
      truncated: truncated !== null || record.truncated === true,
      digest,
      fetchedAt: date,
      ms,
      ...(unchanged && { original: unchanged.earlier.original }),
      ...(content && content !== body && { contentDigest: digestOf(content) }),
    },
  };
}
