import type { WarcPointer } from '../../model/index.ts';
import { jsonOf } from '../jsonl.ts';
import { postQueries, type SentBody } from './post-query.ts';
import { surtOf } from './surt.ts';

/** What an index says of a response or revisit record. All of it is the record's own, since replay tools compare. */
export interface IndexedResponse {
  readonly url: string;
  readonly date: string;
  readonly digest: string | undefined;
  readonly mime: string;
  readonly status: number;
  readonly method: string;
  readonly post: SentBody | undefined;
}

/** An index has times to the second. */
export const timestampOf = (date: string): string => date.replace(/\D/g, '').slice(0, 14);

/** A line of a CDXJ index, for a response at `place`. */
export async function cdxjLine(response: IndexedResponse, { file, offset, length }: WarcPointer): Promise<string> {
  const { url, date, digest, mime, status, method, post } = response;
  const { forKey, requestBody } = post ? await postQueries(post) : {};
  const block = { url, digest, mime, status, offset, length, filename: file };
  if (method === 'GET') return `${surtOf(url)} ${timestampOf(date)} ${jsonOf(block)}`;
  // To pywb, a `#` in a decoded form starts the URL's fragment.
  const [moreQuery] = `__wb_method=${method}${forKey ? `&${forKey}` : ''}`.split('#', 1);
  return `${surtOf(url, moreQuery)} ${timestampOf(date)} ${jsonOf({ ...block, method, requestBody })}`;
}
