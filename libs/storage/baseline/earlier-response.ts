import type { EarlierPointer } from '../../model/index.ts';
import { earlierFolder, readResponse } from '../archive/index.ts';
import { presentPlaceOf } from '../archive/moves.ts';
import type { CrawlFolder } from '../folder/index.ts';
import type { HttpMessage, Revisit } from '../warc/index.ts';
import { wasDetached } from './ancestry.ts';

/** A worker holds an earlier response for as long as it waits for the new one, and may wait for thousands. */
const MAX_HELD_BYTES = 48 * 1024;

/** A URL's response in a baseline. */
export interface EarlierResponse {
  readonly message: HttpMessage;
  /** Of its body. */
  readonly digest: string | undefined;
  /** Where its body is. */
  readonly original: EarlierPointer;
  readonly refersTo: Omit<Revisit, 'profile'>;
  /** The request headers that ask whether it has changed. */
  readonly conditions: Readonly<Record<string, string>>;
}

/** The request headers that ask whether a page has changed since these responses, of which the first is the latest. */
export function conditionsOf(responses: readonly Pick<HttpMessage, 'headers'>[]): Record<string, string> {
  const latest = (name: string): string | undefined =>
    responses.flatMap(({ headers }) => headers.get(name) ?? []).find((value) => /^[ -~\x80-\xff]+$/.test(value));
  const etag = latest('etag');
  const modified = latest('last-modified');
  return { ...(etag && { 'if-none-match': etag }), ...(modified && { 'if-modified-since': modified }) };
}

/** The pointer comes back as it is now, since a new line will carry it. A crawl that was detached takes in no other's. */
async function readAt(folder: CrawlFolder, given: EarlierPointer) {
  const home = await earlierFolder(folder, given);
  if (home !== folder && (await wasDetached(folder))) throw new Error('the crawl no longer builds on others');
  const pointer = await presentPlaceOf(home, given);
  return { pointer, response: await readResponse(home, pointer, MAX_HELD_BYTES) };
}

/**
 * `pointers` are the URL's latest record and, if that is a revisit, the one with the body. Undefined if they cannot be
 * read, which only costs a download.
 */
export async function readEarlier(
  folder: CrawlFolder,
  pointers: readonly EarlierPointer[],
): Promise<EarlierResponse | undefined> {
  const found = await Promise.all(pointers.map((pointer) => readAt(folder, pointer))).catch(() => []);
  const responses = found.map(({ response }) => response);
  const message = responses.at(-1);
  const original = found.at(-1)?.pointer;
  if (!message || !original) return undefined;
  const field = (name: string): string | undefined => message.fields.get(name)?.[0];
  return {
    message,
    digest: field('warc-payload-digest'),
    original,
    refersTo: { id: field('warc-record-id'), url: field('warc-target-uri'), date: field('warc-date') },
    conditions: conditionsOf(responses),
  };
}
