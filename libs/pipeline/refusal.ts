// The log lines of links that are not fetched.
import { type DroppedEntry, shortAnchor } from '../frontier/index.ts';
import { BLANK_RECORD, type Candidate, keyOf, loggedFieldsOf, type Refusal, shortDetail } from '../model/index.ts';
import { MAX_POST_BYTES, URL_LIMITS } from '../scope/index.ts';
import type { Capture } from '../storage/index.ts';

export function captureOfRefusal(entry: Candidate, { reason, detail }: Refusal): Capture {
  const { refusal, isInSitemap } = entry;
  const record = {
    ...BLANK_RECORD,
    ...loggedFieldsOf(entry),
    // A data: URL can be the whole page.
    url: entry.url.slice(0, reason === 'scheme' ? 256 : 2 * URL_LIMITS.length),
    // A body that is cut stays over the limit, so that it is never sent if the refusal is judged again.
    ...(entry.post && { post: { ...entry.post, body: entry.post.body.slice(0, MAX_POST_BYTES + 1) } }),
    anchor: shortAnchor(entry.anchor) || null,
    reason,
    ...(detail && { detail: shortDetail(detail) }),
    ...((refusal || isInSitemap) && { link: { refusedFor: refusal?.reason, isInSitemap } }),
  };
  return { kind: 'refusal', key: keyOf(entry), record, records: [] };
}

export const captureOfSpare = (entry: Candidate): Capture =>
  captureOfRefusal(entry, { reason: 'seed-limit', ...(entry.kind === 'sitemap' && { detail: 'a sitemap' }) });

export function captureOfDropped({ entry, refusal }: DroppedEntry): Capture {
  const capture = captureOfRefusal(entry, refusal);
  return { ...capture, record: { ...capture.record, link: { isDropped: true } } };
}
