// Folds the copies among a query's matches. No indexer sees all pages, so there are no stored groups to go by.
import { MIN_NEAR_RESEMBLANCE, resemblance } from '../duplicates/index.ts';

/** Copies score much alike, so a match is compared only with this many groups before it. */
const NEIGHBOURS = 100;

export interface Match {
  readonly key: string;
  readonly score: number;
  readonly standing: number;
  readonly digest: string | undefined;
  readonly sketch: Uint8Array | undefined;
}

export interface Group {
  readonly best: Match;
  /** The one with the least standing. */
  shown: Match;
  size: number;
}

function nearGroupOf(groups: readonly Group[], { sketch }: Match): Group | undefined {
  const isNear = ({ best }: Group): boolean =>
    sketch !== undefined && best.sketch !== undefined && resemblance(sketch, best.sketch) >= MIN_NEAR_RESEMBLANCE;
  return groups.slice(-NEIGHBOURS).find(isNear);
}

/** Both the matches and the groups are in order, best first. */
export function foldCopies(matches: readonly Match[]): Group[] {
  const groups: Group[] = [];
  const byDigest = new Map<string | undefined, Group>();
  for (const match of matches) {
    const group = byDigest.get(match.digest) ?? nearGroupOf(groups, match) ?? { best: match, shown: match, size: 0 };
    if (group.size === 0) groups.push(group);
    group.size++;
    if (match.standing < group.shown.standing) group.shown = match;
    if (match.digest) byDigest.set(match.digest, group);
  }
  return groups;
}
