import { Allowance, chunksOf } from '../base/bytes/index.ts';
import type { EarlierPointer } from '../model/index.ts';
import { type CrawlFolder, digestOfChunks, type EarlierResponse, readEarlier } from '../storage/index.ts';
import type { Extension } from './extension.ts';
import { withResponse } from './steps/decode.ts';
import type { Turn } from './turn.ts';
import { changed, type Visit } from './visit.ts';

/** Earlier responses that are being opened. */
const opening = new Allowance(32);

export const openEarlier = (
  folder: CrawlFolder,
  pointers: readonly EarlierPointer[],
): Promise<EarlierResponse | undefined> => opening.run(() => readEarlier(folder, pointers));

/** An unchanged page goes on with its earlier response, so that every later step reads it as if it had come again. */
export async function recallIfUnchanged(visit: Visit, earlier: EarlierResponse, turn: Turn): Promise<Visit> {
  const { response, outcome } = visit;
  if (!response || outcome) return visit;
  const { status, headers, body } = earlier.message;
  if (response.status === 304) {
    const recalled = await withResponse(visit, { ...response, status, headers, body }, turn);
    return changed(recalled, { unchanged: { earlier, profile: 'server-not-modified' } });
  }
  const mayBeSame = response.status === status && !response.truncated && response.body.length === body.length;
  const isSame = mayBeSame && (await digestOfChunks(chunksOf(response.body))) === earlier.digest;
  return isSame ? changed(visit, { unchanged: { earlier, profile: 'identical-payload-digest' } }) : visit;
}

/** Asks for a page only if it has changed since the baseline of the crawl in `folder`. */
export const baselineExtension = (folder: CrawlFolder): Extension => ({
  wrapDownload: (download) => async (visit, turn) => {
    const { entry, request } = visit;
    const { prior } = entry;
    const earlier = prior && (await openEarlier(folder, prior));
    if (!earlier) return download(visit, turn);
    // A server answers a conditional POST with 412 where it would answer a GET with 304.
    const conditional = entry.post ? request : { ...request, headers: { ...earlier.conditions, ...request.headers } };
    return recallIfUnchanged(await download(changed(visit, { request: conditional }), turn), earlier, turn);
  },
});
