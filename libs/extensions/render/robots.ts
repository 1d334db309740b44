import { sleep } from '../../base/index.ts';
import type { Robots } from '../../content/index.ts';
import type { Trouble } from '../../frontier/index.ts';
import { Jar } from '../../http/cookies/index.ts';
import { hostOf, type QueueEntry } from '../../model/index.ts';
import { NO_RULES, type RobotsAsker, type RobotsCache, type Turn, TurnOver } from '../../pipeline/index.ts';

/** While another turn fetches the file. */
const ASK_AGAIN_MS = 100;

/** Asks in the turn's name, and never ends it or slows its host: the origin may be another's. */
function askerFor(turn: Turn, signal: AbortSignal): RobotsAsker {
  const { lease, settings, credentials, pacer, agents, result, spooler } = turn;
  return {
    lease,
    settings,
    credentials,
    pacer,
    agents,
    result,
    spooler,
    request: (url, options) => turn.request(url, { ...options, jar: new Jar({}), isForPage: true, signal }),
    end: () => {},
    reportIncident: async () => {},
  };
}

/** The rules of an origin that a page loads from, or why they cannot be had now. Undefined if they never can. */
export async function robotsForPage(
  origin: string,
  entry: QueueEntry,
  turn: Turn,
  cache: RobotsCache,
  signal: AbortSignal,
): Promise<Robots | Trouble | undefined> {
  if (turn.settings.ignoreRobots.includes(hostOf(origin))) return NO_RULES;
  for (;;) {
    try {
      const found = await cache.consult(origin, entry, askerFor(turn, signal));
      if (!('outcome' in found)) return found;
      const isTrouble = found.outcome === 'deferred' || found.outcome === 'failed';
      return isTrouble ? { reason: found.reason, detail: 'no robots.txt could be read' } : undefined;
    } catch (error) {
      if (!(error instanceof TurnOver) || turn.isOver || signal.aborted) throw error;
      await sleep(ASK_AGAIN_MS, signal);
    }
  }
}
