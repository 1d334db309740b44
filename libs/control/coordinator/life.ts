import { onAbort } from '../../base/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';
import { lockHandover } from '../ownership.ts';
import type { HaltedState, Monitor } from './monitor.ts';

export interface LifeParts {
  readonly monitor: Monitor;
  /** The folder that this process owns, if it does. */
  readonly owned: CrawlFolder | undefined;
  /** Resolves when all that is logged has been indexed, or when the signal fires. */
  readonly finishIndex: (signal: AbortSignal) => Promise<void>;
  /** Stops the crawl, or with `keepRunning` only the watch. */
  readonly stop: AbortSignal;
  readonly keepRunning: boolean;
  /** Fires when this process has let go of the crawl. */
  readonly left: AbortSignal;
}

/**
 * Sees a crawl through as many halts and new starts as it is given, until it is at rest: halted and, if finished,
 * wholly indexed. From the last look until this process has left, no change can set it going unnoticed.
 */
export async function untilAtRest(parts: LifeParts): Promise<HaltedState> {
  const { monitor, owned, finishIndex, stop, keepRunning, left } = parts;
  for (;;) {
    const halted = await monitor.untilHalted(stop, { keepRunning });
    if (halted === 'finished') await monitor.whileFinished(finishIndex, stop);
    if (halted === 'deleted' || stop.aborted) return halted;
    const endHandover = owned ? await lockHandover(owned, stop) : () => {};
    const unhook = onAbort(left, endHandover);
    const state = await monitor.haltedState();
    // It may have gone on and finished again since it was indexed.
    if (state === 'finished') await finishIndex(stop);
    if (state) return state;
    unhook();
    endHandover();
  }
}
