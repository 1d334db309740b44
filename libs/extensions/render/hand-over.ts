// A page that a plain worker has fetched goes to a renderer with its response, so that the site sends it only once.
import { deserialize, serialize } from 'node:v8';
import type { Response } from '../../http/fetch/index.ts';
import { keyOf } from '../../model/index.ts';
import type { Step, Turn, Visit, VisitChange } from '../../pipeline/index.ts';
import type { SharedRenderState } from './store.ts';

/** A larger response is fetched again. */
const MAX_KEPT_BYTES = 512 * 1024;

function packed(response: Response, { credentials }: Turn): Buffer {
  const requestHead = credentials?.maskRequest(response.requestHead) ?? response.requestHead;
  const head = credentials?.maskResponse(response.head) ?? response.head;
  return serialize({ ...response, requestHead, head, headers: withoutCookies(response.headers) });
}

/** The jar has taken them already. */
export const withoutCookies = (headers: Response['headers']): Response['headers'] =>
  new Map([...headers].filter(([name]) => name !== 'set-cookie'));

/** A page that is as its baseline has it is asked for again, since that costs no download. */
export async function handOver(visit: Visit, turn: Turn, store: SharedRenderState): Promise<VisitChange> {
  const { entry, response, unchanged } = visit;
  const isKept = response && !unchanged && Buffer.isBuffer(response.body) && response.body.length <= MAX_KEPT_BYTES;
  if (isKept) await store.keepResponse(turn.lease.host, keyOf(entry), packed(response, turn));
  return { outcome: { outcome: 'handed-over' } };
}

/** A worker on a later Node may have written what this one cannot read, and the page is then fetched again. */
function unpacked(kept: Buffer): Response | undefined {
  try {
    return deserialize(kept);
  } catch {
    return undefined;
  }
}

/** What the page loads is a visit to its host, so it waits for the clock even if its HTML is at hand. */
export const takeOver =
  (store: SharedRenderState): Step =>
  async ({ entry }, turn) => {
    if (!entry.needsBrowser) return undefined;
    const kept = await store.takeResponse(turn.lease.host, keyOf(entry));
    const response = kept && unpacked(kept);
    if (!response) return undefined;
    await turn.beginVisit().catch(async (error: unknown) => {
      await store.keepResponse(turn.lease.host, keyOf(entry), kept);
      throw error;
    });
    return { response };
  };
