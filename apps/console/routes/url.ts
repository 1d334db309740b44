import * as z from 'zod';
import { parseSeed } from '../../../libs/seeds/index.ts';

const hrefOf = (typed: string): string | undefined => {
  const seed = parseSeed(typed);
  return 'url' in seed ? seed.url + (seed.route ?? '') : URL.parse(typed)?.href;
};

/** A URL as a person types it. Links of other schemes have outcomes too. */
export const typedUrl = z.string().refine(hrefOf, 'This is not a URL. Give the whole address');

/** An address with no scheme may mean either. */
export function spellingsOf(typed: string): [string, ...string[]] {
  const url = hrefOf(typed) ?? typed;
  if (/^https?:/i.test(typed.trim()) || !url.startsWith('http')) return [url];
  return [url, url.startsWith('https') ? url.replace('https', 'http') : url.replace('http', 'https')];
}

/** Of what is known under each spelling, the one that was meant: a guess that was given up for another tells least. */
export function bestSpelling<T>(
  found: readonly T[],
  fateOf: (item: T) => { outcome: string; reason?: string | null },
): T | undefined {
  const worthOf = (item: T): number => {
    const { outcome, reason } = fateOf(item);
    if (reason === 'next-spelling') return 0;
    return outcome === 'fetched' ? 2 : 1;
  };
  return found.filter((item) => fateOf(item).outcome !== 'never-met').toSorted((a, b) => worthOf(b) - worthOf(a))[0];
}
