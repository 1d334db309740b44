import { canonicalRank } from '../../model/index.ts';
import type { LogLine } from '../../storage/index.ts';
import type { PageAnalysis } from './analyse.ts';

/** Equal bytes prove nothing of a body that was cut short, or that has no text, as the shell of a script's page. */
export const digestOf = (line: LogLine, { article }: PageAnalysis): string | null =>
  line.truncated || line.bytes === 0 || article?.text === '' ? null : (line.contentDigest ?? line.digest);

/** Of a group's pages, the one to show is open to search, then canonical, then nearest to a seed, then has the shortest URL. */
export function standingOf(line: LogLine): number {
  const { noindex, depth, url } = line;
  return (
    (noindex ? 2 ** 40 : 0) + canonicalRank(line) * 2 ** 38 + (depth || 0) * 2 ** 12 + Math.min(url.length, 2 ** 12 - 1)
  );
}
