import { distance } from 'fastest-levenshtein';

const plain = (word: string): string => word.toLowerCase().replace(/[-_ ]/g, '');

/** The known word that `word` is likeliest a slip for, if any is close. */
export function nearest(word: string, known: readonly string[]): string | undefined {
  const [best] = known.map((each) => ({ each, gap: distance(plain(word), plain(each)) })).sort((a, b) => a.gap - b.gap);
  return best && best.gap <= Math.max(2, word.length / 3) ? best.each : undefined;
}
