import { UsageError } from '../../libs/base/index.ts';
import { resolveLink } from '../../libs/model/index.ts';
import { parseSeed } from '../../libs/seeds/index.ts';

/** An address with no scheme may mean either. Links of other schemes have outcomes too. */
export function urlsMeantBy(typed: string): [string, ...string[]] {
  const seed = parseSeed(typed);
  if ('url' in seed) {
    const urls: [string, ...string[]] = seed.route ? [seed.url + seed.route, seed.url] : [seed.url];
    const inOtherScheme = (url: string): string =>
      url.replace(/^https?/, (scheme) => (scheme === 'http' ? 'https' : 'http'));
    return seed.isSchemeless ? [...urls, ...urls.map(inOtherScheme)] : urls;
  }
  const url = /^[a-z][a-z\d+.-]*:/i.test(typed) && resolveLink(typed, 'http://localhost/');
  if (!url) throw new UsageError(`${JSON.stringify(typed)} is not a URL. Give the whole address.`);
  return [url];
}
