import { messageOf, UserError } from '../base/index.ts';
import { CrawlGone } from '../frontier/index.ts';
import type { QueueEntry } from '../model/index.ts';
import { decompress, endCheck, followRedirect, readPage, readSitemaps, readStylesheet } from './steps/extract.ts';
import { downloadIfNeeded } from './steps/fetch.ts';
import { barLinks } from './steps/postprocess.ts';
import { failIfFatal, failIfGivenUp, obeyRobots, skipIfBlocked, takeSeat } from './steps/prefetch.ts';
import { recallIfUnchanged } from './steps/revisit.ts';
import { packRecords } from './steps/write.ts';
import { type Turn, TurnOver } from './turn.ts';
import { type Chains, changed, newVisit, type Step, type Visit } from './visit.ts';

/** The steps that only some crawls have. */
export interface Additions {
  /** Gives the turn a login's session. */
  readonly enter?: Step | undefined;
  /** Fetches a page again that met the login wall. */
  readonly verify?: Step | undefined;
  /** Makes the request conditional on a baseline's response. */
  readonly revisit?: Step | undefined;
  readonly barLogouts?: Step | undefined;
  readonly rules?: Step | undefined;
  readonly plugins?: Chains | undefined;
}

const steps = (...all: (Step | readonly Step[] | undefined)[]): Step[] => all.flatMap((each) => each ?? []);

export const chainsWith = ({ enter, verify, revisit, barLogouts, rules, plugins }: Additions): Chains => ({
  prefetch: steps(failIfFatal, skipIfBlocked, failIfGivenUp, takeSeat, obeyRobots, plugins?.prefetch, enter),
  fetch: steps(revisit, plugins?.fetch, downloadIfNeeded, revisit && recallIfUnchanged),
  extract: steps(
    decompress,
    verify,
    followRedirect,
    endCheck,
    readSitemaps,
    readStylesheet,
    readPage,
    rules,
    plugins?.extract,
  ),
  write: steps(packRecords, plugins?.write),
  postprocess: steps(barLinks, plugins?.postprocess, barLogouts),
});

const ORDER = ['prefetch', 'fetch', 'extract', 'write', 'postprocess'] as const;

/** Takes one URL through the five chains. Undefined means that the turn was over before it could be fetched. */
export async function runChains(chains: Chains, entry: QueueEntry, turn: Turn): Promise<Visit | undefined> {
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
      if (error instanceof CrawlGone || (error instanceof UserError && name === 'prefetch')) throw error;
      const detail = `${name}: ${messageOf(error)}`;
      visit = changed(visit, { links: [], outcome: { outcome: 'failed', reason: 'step-error', detail } });
    }
  }
  return visit;
}
