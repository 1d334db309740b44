import { digestOf, exchangeRecords } from '../../warc/index.ts';
import type { Turn } from '../turn.ts';
import type { Change, Visit } from '../visit.ts';

/** Makes the WARC records. They reach storage with the rest of the turn's, in one batch. */
export function packRecords(
  { entry, response, content, record }: Visit,
  { settings, credentials }: Turn,
): Change | undefined {
  if (!response) return undefined;
  const { status, address, body, truncated, ms } = response;
  const requestHead = credentials?.maskRequest(response.requestHead) ?? response.requestHead;
  const head = credentials?.maskResponse(response.head) ?? response.head;
  const [digest, date] = [digestOf(body), new Date(response.startedAt).toISOString()];
  const exchange = { url: entry.url, date, address, requestHead, head, body, digest, truncated };
  return {
    warc: exchangeRecords(exchange, settings.compress === 'gzip'),
    record: {
      status,
      bytes: body.length,
      truncated: truncated !== null || record.truncated === true,
      digest,
      fetchedAt: date,
      ms,
      ...(content && content !== body && { contentDigest: digestOf(content) }),
    },
  };
}
