import { messageOf } from '../errors/index.ts';
import { CrawlGone, type Entry } from '../frontier/index.ts';
import { decompress, followRedirect, readPage, readSitemaps } from './steps/extract.ts';
import { download } from './steps/fetch.ts';
import { barLinks } from './steps/postprocess.ts';
import { failIfFatal, failIfGivenUp, obeyRobots, skipIfBlocked } from './steps/prefetch.ts';
import { packRecords } from './steps/write.ts';
import { type Turn, TurnOver } from './turn.ts';
import { type Chains, changed, newVisit, type Visit } from './visit.ts';

export const builtInChains: Chains = {
  prefetch: [failIfFatal, skipIfBlocked, failIfGivenUp, obeyRobots],
  fetch: [download],
  extract: [decompress, followRedirect, readSitemaps, readPage],
  write: [packRecords],
  postprocess: [barLinks],
};

const ORDER = ['prefetch', 'fetch', 'extract', 'write', 'postprocess'] as const;

/** Takes one URL through the five chains. Undefined means that the turn was over before it could be fetched. */
export async function runChains(chains: Chains, entry: Entry, turn: Turn): Promise<Visit | undefined> {
  let visit = newVisit(entry);
  for (const name of ORDER) {
    const runsAlways = name === 'write' || name === 'postprocess';
    try {
      for (const step of chains[name]) {
        if (visit.outcome && (!runsAlways || visit.outcome.outcome === 'deferred')) break;
        const change = step(visit, turn);
        visit = changed(visit, change instanceof Promise ? await change : change);
      }
    } catch (error) {
      if (error instanceof TurnOver) return undefined;
      if (error instanceof CrawlGone) throw error;
      const detail = `${name}: ${messageOf(error)}`;
      visit = changed(visit, { links: [], outcome: { outcome: 'failed', reason: 'step-error', detail } });
    }
  }
  return visit;
}
