import type { QueueEntry } from '../model/index.ts';
import type { Candidate, Refusal } from '../scope/index.ts';
import type { FoundLink } from './visit.ts';

const MAX_WHY = 500;

/** A link as it would be queued. */
export interface Offer {
  readonly entry: QueueEntry;
  readonly barred: Refusal | undefined;
  readonly listed: boolean;
}

export const offerOf = (from: QueueEntry, { url, anchor = null, carries, barred, why, listed }: FoundLink): Offer => ({
  entry: { url, depth: from.depth + 1, via: from.url, anchor, seed: from.seed, ...carries },
  listed: listed === true,
  barred: barred && { reason: barred, ...(why && { detail: why.slice(0, MAX_WHY) }) },
});

export const asCandidate = ({ entry: { url, depth, via, kind }, barred }: Offer, covered: boolean): Candidate => ({
  url,
  depth,
  via: via ?? '',
  covered,
  exempt: kind === 'seed' || kind === 'sitemap',
  needed: kind === 'asset' || kind === 'check',
  barred,
});

/** A page's link as it would be queued, and as the scope sees it. */
export function candidateOf(
  from: QueueEntry,
  link: FoundLink,
  covered: boolean,
): { offered: QueueEntry; candidate: Candidate } {
  const offer = offerOf(from, link);
  return { offered: offer.entry, candidate: asCandidate(offer, covered) };
}

/** Of two offers of one URL in a turn, the one that the scope is likelier to admit, or that carries more. */
export function outranks({ carries, barred }: FoundLink, from: QueueEntry, held: Offer): boolean {
  // A logout link stays one, whatever another page calls it.
  if (barred === 'logout' || held.barred?.reason === 'logout') return barred === 'logout';
  if (barred || held.entry.chain) return false;
  return (
    held.barred !== undefined ||
    (carries?.kind === 'asset' && !held.entry.kind) ||
    (carries?.chain ?? carries?.paging) !== undefined ||
    (carries?.depth ?? from.depth + 1) < held.entry.depth
  );
}
