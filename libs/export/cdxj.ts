import { type PageRecord, type WarcPointer, withoutFragment } from '../model/index.ts';
import { jsonOf } from './jsonl.ts';
import { postQuery, type SentBody } from './post-query.ts';

/** The key under which replay tools look a URL up: `https://www.Example.com/A?y&x` is `com,example)/a?x&y`. */
function searchKey(url: string): string {
  const { hostname, port, pathname, search } = new URL(url.toLowerCase());
  const host = hostname
    .replace(/^www\d*\./, '')
    .split('.')
    .reverse();
  const query = search && `?${search.slice(1).split('&').sort().join('&')}`;
  return `${host.join(',')}${port && `:${port}`})${pathname}${query}`;
}

export interface IndexedResponse extends Pick<PageRecord, 'url' | 'digest' | 'contentType' | 'status' | 'fetchedAt'> {
  readonly post?: SentBody | undefined;
  /** By default POST with a `post`, and GET without. */
  readonly method?: string | undefined;
}

function lookedUpAs(url: string, method: string | undefined, requestBody: string | undefined): string {
  if (!method) return url;
  return `${url}${url.includes('?') ? '&' : '?'}__wb_method=${method}${requestBody ? `&${requestBody}` : ''}`;
}

/** A line of a CDXJ index, for a response at `place`. */
export function cdxjLine(record: IndexedResponse, { file, offset, length }: WarcPointer): string {
  const { digest, contentType, status, fetchedAt, post, method = post && 'POST' } = record;
  const requestBody = post && postQuery(post);
  const url = withoutFragment(record.url);
  const timestamp = (fetchedAt ?? '').replace(/\D/g, '').slice(0, 14);
  const block = {
    url,
    digest,
    mime: contentType ?? 'unk',
    status,
    offset,
    length,
    filename: file,
    method,
    requestBody,
  };
  return `${searchKey(lookedUpAs(url, method, requestBody))} ${timestamp} ${jsonOf(block)}`;
}
