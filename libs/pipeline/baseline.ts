import { type CrawlFolder, type EarlierResponse, readEarlier } from '../storage/index.ts';
import type { Extension } from './extension.ts';
import { withResponse } from './steps/fetch.ts';
import type { Turn } from './turn.ts';
import { changed, type Visit } from './visit.ts';

/** An unchanged page goes on with its earlier response, so that every later step reads it as if it had come again. */
function recallIfUnchanged(visit: Visit, earlier: EarlierResponse, turn: Turn): Visit {
  const { response, outcome } = visit;
  if (!response || outcome) return visit;
  const { status, headers, body } = earlier.message;
  if (response.status === 304) {
    const recalled = withResponse(visit, { ...response, status, headers, body }, turn);
    return changed(recalled, { unchanged: { earlier, profile: 'server-not-modified' } });
  }
  const isSame = response.status === status && !response.truncated && response.body.equals(body);
  return isSame ? changed(visit, { unchanged: { earlier, profile: 'identical-payload-digest' } }) : visit;
}

/** Asks for a page only if it has changed since the baseline of the crawl in `folder`. */
export const baselineExtension = (folder: CrawlFolder): Extension => ({
  wrapDownload: (download) => async (visit, turn) => {
    const { entry, request } = visit;
    const earlier = entry.prior && (await readEarlier(folder, entry.prior));
    if (!earlier) return download(visit, turn);
    const conditional = { ...request, headers: { ...earlier.conditions, ...request.headers } };
    return recallIfUnchanged(await download(changed(visit, { request: conditional }), turn), earlier, turn);
  },
});
