// What is known of one group of URLs, and the verdict that follows from it.
import { formatCount, plural } from '../../base/index.ts';
import { originOf, type TrapEvidence } from '../../model/index.ts';

/** The weight of repeated pages that makes a verdict. Past dates need most, since an archive has those too. */
export const NEEDED_WEIGHT = { usual: 48, futureDates: 100, pastDates: 400 } as const;
/** A copy of the very page that links to it says more than a page that was seen somewhere. */
export const WEIGHTS = { repeat: 1, copy: 4 } as const;
const SUSPECT_WEIGHT = { usual: 8, hinted: 1 } as const;
/** A verdict needs a run this many times as long as any that has ended in something new, or else so much longer. */
const GAP_FACTOR = 5;
const MAX_GAP_MARGIN = 200;
export const MAX_RANGES = 256;

/** What something new wipes out. */
export const EMPTY_RUN = { repeats: 0, weight: 0, samples: 0, passed: 0, ranges: '' } as const;

export const NO_EVIDENCE: TrapEvidence = {
  ...EMPTY_RUN,
  needed: NEEDED_WEIGHT.pastDates,
  longestGap: 0,
  resets: 0,
  skipped: 0,
  example: '',
  linkedFrom: '',
};

export const isSuspect = ({ weight }: TrapEvidence, hasHint: boolean): boolean =>
  weight >= (hasHint ? SUSPECT_WEIGHT.hinted : SUSPECT_WEIGHT.usual);

export const isTrap = ({ weight, needed, repeats, longestGap }: TrapEvidence): boolean =>
  weight >= needed && repeats >= Math.min(GAP_FACTOR * longestGap, longestGap + MAX_GAP_MARGIN);

/** Samples grow with the root of what is skipped, so they never end and never cost much. */
export const isSampleDue = ({ samples, passed }: TrapEvidence): boolean => passed >= 2 * (samples + 1) ** 2;

export const evidenceInWords = ({ repeats, example }: TrapEvidence): string =>
  `${plural(repeats, 'page')} in a row had nothing new and led to nothing new, such as ${example}`;

/** URLs of one shape that were skipped, and why. */
export interface TrapVerdict {
  readonly host: string;
  readonly shape: string;
  readonly skipped: number;
  /** Pages of this shape in a row that gave nothing new. */
  readonly repeats: number;
  /** One of them. */
  readonly example: string;
  /** The evidence as a sentence. */
  readonly detail: string;
  /** Given to --not-trap, it overrules the verdict. */
  readonly pattern: string;
}

export function verdictOf(host: string, shape: string, evidence: TrapEvidence): TrapVerdict {
  const { skipped, repeats, example } = evidence;
  const [path = '', names] = shape.split('?');
  const query = names === undefined ? '' : `?*${/^[\w-]*/.exec(names)?.[0]}*`;
  const pattern = `${originOf(example)}${path.replaceAll('{n}', '*')}${query}`.replace(/\*+/g, '*');
  const revoked = `revoked, but ${formatCount(skipped)} did not fit back in the queue`;
  const detail = isTrap(evidence) ? evidenceInWords(evidence) : revoked;
  return { host, shape, skipped, repeats, example, detail, pattern };
}
