import { isHttp } from '../../model/index.ts';
import { readLinkHeaders } from './link-header.ts';

const MAX_LENGTH = 4096;

const isUsable = (url: string | null | undefined): url is string =>
  typeof url === 'string' && url.length <= MAX_LENGTH && isHttp(url);

/** The URL that a response names as its own: the one in its page, or else the one in its `Link` header. */
export function canonicalOf(
  inPage: string | null | undefined,
  headers: ReadonlyMap<string, readonly string[]>,
  url: string,
): string | undefined {
  if (isUsable(inPage)) return inPage;
  const values = headers.get('link')?.filter((value) => /canonical/i.test(value));
  const inHeader = values && readLinkHeaders(values, url).find(({ rel }) => rel === 'canonical')?.url;
  return isUsable(inHeader) ? inHeader : undefined;
}
