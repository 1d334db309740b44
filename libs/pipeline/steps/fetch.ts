import type { Settings } from '../../config/index.ts';
import { MAX_SITEMAP_BYTES, mediaTypeOf } from '../../content/index.ts';
import { backOffMs } from '../../frontier/index.ts';
import type { Response } from '../../http/fetch/index.ts';
import { decodeBody } from '../../http/index.ts';
import { isSitemapFile, type Outcome, type QueueEntry } from '../../model/index.ts';
import type { Downloader } from '../extension.ts';
import type { FetchResult } from '../request.ts';
import { type Diagnosis, diagnose } from '../trouble.ts';
import type { Turn } from '../turn.ts';
import { changed, type Visit } from '../visit.ts';

export const contentTypeOf = (response: Response): string | undefined =>
  response.headers.get('content-type')?.join(', ');

/** A sitemap may be as large as its protocol allows, whatever the limit for pages. */
function sizeLimitOf({ url, kind }: QueueEntry, { maxBodySize, sitemaps }: Settings): number {
  if (kind === 'check') return 1;
  const isSitemap = kind === 'sitemap' || (kind === 'seed' && sitemaps !== 'off' && isSitemapFile(url));
  return isSitemap ? Math.max(maxBodySize, MAX_SITEMAP_BYTES) : maxBodySize;
}

/** The visit with this response, decompressed. */
export function withResponse(visit: Visit, response: Response, { settings }: Turn): Visit {
  const codings = response.headers.get('content-encoding');
  const { bytes, truncated } = decodeBody(response.body, codings, sizeLimitOf(visit.entry, settings));
  const record = { contentType: mediaTypeOf(contentTypeOf(response), bytes), truncated };
  return changed(visit, { response, content: bytes, record });
}

/** Backs off from the host if it is to blame, and decides whether the URL is tried again. */
async function outcomeOf(diagnosis: Diagnosis, answer: FetchResult, entry: QueueEntry, turn: Turn): Promise<Outcome> {
  const { kind, ...trouble } = diagnosis;
  const { attempts = 0 } = entry;
  const isHostWide = kind === 'unclear' ? attempts === 0 && turn.pacer.noteFirstFailure() : kind !== 'lasting';
  if (isHostWide) await turn.reportIncident(trouble, answer);
  if (kind === 'down' || kind === 'proxy') {
    return { outcome: 'deferred', reason: trouble.reason, waitMs: 0, costsAttempt: false };
  }
  const isUnwelcome = entry.kind === 'check' && trouble.reason === 'throttled';
  if (kind === 'lasting' || isUnwelcome || attempts >= turn.settings.retries) return { outcome: 'failed', ...trouble };
  return { outcome: 'deferred', reason: trouble.reason, waitMs: backOffMs(attempts), costsAttempt: true };
}

/** Fetches the page, unless a step has brought it already. */
export const download: Downloader = async (visit, turn) => {
  if (visit.response) return withResponse(visit, visit.response, turn);
  const { entry, request } = visit;
  const answer = await turn.request(entry.url, { ...request, maxBodySize: sizeLimitOf(entry, turn.settings) });
  const diagnosis = diagnose(answer, turn.pacer.hasAnswered);
  if (diagnosis) {
    const response = answer.kind === 'response' ? answer : undefined;
    return changed(visit, { response, outcome: await outcomeOf(diagnosis, answer, entry, turn) });
  }
  if (answer.kind === 'response') return withResponse(visit, answer, turn);
  return changed(visit, { outcome: { outcome: 'skipped', reason: 'private-address', detail: answer.detail } });
};
