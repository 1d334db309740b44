import type { CrawlFolder } from '../../storage/index.ts';
import { readEarlier } from '../../storage/index.ts';
import type { Step } from '../visit.ts';

/** Asks whether the page has changed since the baseline. */
export const askIfChanged =
  (folder: CrawlFolder): Step =>
  async ({ entry, headers }) => {
    const earlier = entry.prior && (await readEarlier(folder, entry.prior));
    return earlier && { earlier, headers: { ...earlier.conditions, ...headers } };
  };

/** An unchanged page goes on with its earlier response, so that every later step reads it as if it had come again. */
export const recallIfUnchanged: Step = ({ response, earlier }) => {
  if (!response || !earlier) return undefined;
  const { status, headers, body } = earlier.message;
  if (response.status === 304) {
    return { unchanged: 'server-not-modified', response: { ...response, status, headers, body } };
  }
  const isSame = response.status === status && !response.truncated && response.body.equals(body);
  return isSame ? { unchanged: 'identical-payload-digest' } : undefined;
};
