import type { Settings } from '../../config/index.ts';
import { MAX_SITEMAP_BYTES } from '../../content/index.ts';
import type { Outcome } from '../../model/index.ts';
import { isSitemapFile, type QueueEntry } from '../../model/index.ts';
import { backOffMs, type Diagnosis, diagnose } from '../trouble.ts';
import type { FetchResult, Turn } from '../turn.ts';
import type { Step, Visit, VisitChange } from '../visit.ts';

/** So many URLs in a row that fail at their first try are taken for trouble of the host's. */
const STREAK = 5;

/** A sitemap may be as large as its protocol allows, whatever the limit for pages. */
export function sizeLimitOf({ url, kind }: QueueEntry, { maxBodySize, sitemaps }: Settings): number {
  if (kind === 'check') return 1;
  const isSitemap = kind === 'sitemap' || (kind === 'seed' && sitemaps !== 'off' && isSitemapFile(url));
  return isSitemap ? Math.max(maxBodySize, MAX_SITEMAP_BYTES) : maxBodySize;
}

async function handle(
  { kind, ...trouble }: Diagnosis,
  answer: FetchResult,
  entry: QueueEntry,
  turn: Turn,
): Promise<Outcome> {
  const { attempts = 0 } = entry;
  const isHostWide = kind === 'unclear' ? attempts === 0 && ++turn.streak >= STREAK : kind !== 'lasting';
  if (isHostWide) await turn.reportIncident(trouble, answer);
  if (kind === 'down' || kind === 'proxy')
    return { outcome: 'deferred', reason: trouble.reason, waitMs: 0, costsAttempt: false };
  const isUnwelcome = entry.kind === 'check' && trouble.reason === 'throttled';
  if (kind === 'lasting' || isUnwelcome || attempts >= turn.settings.retries) return { outcome: 'failed', ...trouble };
  return { outcome: 'deferred', reason: trouble.reason, waitMs: backOffMs(attempts), costsAttempt: true };
}

export async function download({ entry, headers }: Visit, turn: Turn, patient = false): Promise<VisitChange> {
  const answer = await turn.request(entry.url, { headers, patient, maxBodySize: sizeLimitOf(entry, turn.settings) });
  const diagnosis = diagnose(answer, turn.answered);
  const response = answer.kind === 'response' ? answer : undefined;
  if (diagnosis) return { response, outcome: await handle(diagnosis, answer, entry, turn) };
  if (answer.kind === 'response') return { response };
  return { outcome: { outcome: 'skipped', reason: 'private-address', detail: answer.detail } };
}

/** A plug-in may have brought the page already. */
export const downloadIfNeeded: Step = (visit, turn) => (visit.response ? undefined : download(visit, turn));
