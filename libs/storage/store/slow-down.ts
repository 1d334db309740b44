import { sleep } from '../../base/index.ts';
import { causeOf, statusOf } from './errors.ts';

const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 5000;
const GIVE_UP_MS = 300_000;
/** A request that has waited less is not worth a word. */
const NOTICE_MS = 2000;

/** The requests that wait just now. */
const waiting = new Set<{ readonly bucket: string; readonly since: number }>();

const asksToSlowDown = (error: unknown): boolean => causeOf(error) === 'SlowDown' || statusOf(error) === 429;

/** Repeats a request, at growing gaps, for as long as the store asks for fewer of them. */
export async function waitOutSlowDown<T>(bucket: string, attempt: () => Promise<T>): Promise<T> {
  const request = { bucket, since: performance.now() };
  try {
    for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(waitMs * 2, LONGEST_WAIT_MS)) {
      try {
        return await attempt();
      } catch (error) {
        if (!asksToSlowDown(error) || performance.now() - request.since > GIVE_UP_MS) throw error;
      }
      waiting.add(request);
      await sleep(waitMs * (0.5 + Math.random() / 2));
    }
  } finally {
    waiting.delete(request);
  }
}

export const isSlowedDown = (bucket: string): boolean =>
  [...waiting].some((request) => request.bucket === bucket && performance.now() - request.since > NOTICE_MS);
