import type { Candidate, QueueEntry } from '../model/index.ts';
import type { FoundLink } from './visit.ts';

/** A link of the page `from`, as it would be queued. */
export const candidateOf = (from: QueueEntry, link: FoundLink): Candidate => ({
  url: link.url,
  depth: from.depth + 1,
  via: from.url,
  anchor: link.anchor ?? null,
  seed: from.seed,
  refusal: link.refusal,
  isInSitemap: link.isInSitemap,
  needsBrowser: link.needsBrowser,
  band: link.carries?.chain && from.band,
  isNew: from.revisit ? true : from.isNew,
  ...link.carries,
});

/** Of two links to one URL in a turn: whether the later is likelier to be admitted than the earlier, or carries more. */
export function outranks(later: Candidate, earlier: Candidate): boolean {
  if (later.isRefetch) return true;
  // A logout link stays one, whatever another page calls it.
  if (later.refusal?.reason === 'logout') return true;
  if (earlier.refusal?.reason === 'logout' || earlier.refusal?.isFinal) return false;
  if (later.refusal?.isFinal) return true;
  if (later.refusal || earlier.chain) return false;
  return (
    earlier.refusal !== undefined ||
    (later.kind === 'asset' && !earlier.kind) ||
    (later.chain ?? later.paging) !== undefined ||
    later.depth < earlier.depth
  );
}
