import type { PageRecord, Post, WarcPointer } from '../model/index.ts';
import { jsonOf } from './jsonl.ts';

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

/** Replay tools tell a POST from a GET by `__wb_method` and the body's values, added to the query. */
function queryOf({ contentType, body }: Post): string {
  if (contentType !== 'application/json') return body;
  const query = new URLSearchParams();
  JSON.parse(body, (name, value) => (value instanceof Object ? value : query.append(name, String(value))));
  return query.toString();
}

/** A line of a CDXJ index, for a response at `place`. */
export function cdxjLine(record: PageRecord, { file, offset, length }: WarcPointer): string {
  const { url, digest, contentType, status, fetchedAt, post } = record;
  const timestamp = (fetchedAt ?? '').replace(/\D/g, '').slice(0, 14);
  const block = { url, digest, mime: contentType ?? 'unk', status, offset, length, filename: file };
  if (!post) return `${searchKey(url)} ${timestamp} ${jsonOf(block)}`;
  const requestBody = queryOf(post);
  const key = searchKey(`${url}${url.includes('?') ? '&' : '?'}__wb_method=POST&${requestBody}`);
  return `${key} ${timestamp} ${jsonOf({ ...block, method: 'POST', requestBody })}`;
}
