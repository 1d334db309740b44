import * as z from 'zod';
import { parseSeed } from '../../../libs/seeds/index.ts';

const hrefOf = (typed: string): string | undefined => {
  const seed = parseSeed(typed);
  return 'url' in seed ? seed.url + (seed.route ?? '') : URL.parse(typed)?.href;
};

/** A URL as a person types it. Links of other schemes have outcomes too. */
export const typedUrl = z.string().refine(hrefOf, 'This is not a URL. Give the whole address');

export const wholeUrl = typedUrl.transform((typed) => hrefOf(typed) ?? typed);

/** An address with no scheme may mean either. */
export function spellingsOf(typed: string): [string, ...string[]] {
  const url = hrefOf(typed) ?? typed;
  if (/^https?:/i.test(typed.trim()) || !url.startsWith('http')) return [url];
  return [url, url.startsWith('https') ? url.replace('https', 'http') : url.replace('http', 'https')];
}
