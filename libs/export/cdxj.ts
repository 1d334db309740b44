import type { PageRecord, WarcPointer } from '../model/index.ts';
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

/** A line of a CDXJ index, for a response at `place`. */
export function cdxjLine(record: PageRecord, { file, offset, length }: WarcPointer): string {
  const { url, digest, contentType, status, fetchedAt } = record;
  const timestamp = (fetchedAt ?? '').replace(/\D/g, '').slice(0, 14);
  const block = { url, digest, mime: contentType ?? 'unk', status, offset, length, filename: file };
  return `${searchKey(url)} ${timestamp} ${jsonOf(block)}`;
}
