// What a site says of its own URLs. Honest sites say the same of their paging, so a hint is never evidence: it only
// has a page examined, and sends a suspect to the back sooner.
import { canonicalRank } from '../../model/index.ts';
import { urlKindOf } from './groups.ts';
import { type FetchedLink, type FetchedPage, withoutQuery } from './marks.ts';

/** Whether a page with a query names another as its canonical. */
export const disownsItself = (page: FetchedPage): boolean => page.url.includes('?') && canonicalRank(page) > 0;

/** Whether a link with a query says `nofollow`, or varies the query of a page that disowns itself. */
export function isHinted(link: FetchedLink, page: FetchedPage, isDisowned: boolean): boolean {
  const hasHint = link.isNofollow || (isDisowned && withoutQuery(link.url) === withoutQuery(page.url));
  return hasHint && urlKindOf({ url: link.url, via: page.url }) === 'query';
}
