import { SpoolError } from '../base/bytes/index.ts';
import { messageOf, UserError } from '../base/index.ts';
import { CrawlGone, FrontierError } from '../frontier/index.ts';
import { isFinalOutcome, type QueueEntry } from '../model/index.ts';
import { MAX_COHORT } from './cohort.ts';
import { CHAIN_NAMES, type ChainName, type Chains, type Downloader, type Extension, type Step } from './extension.ts';
import { TurnOver } from './request.ts';
import type { RobotsCache } from './robots-cache.ts';
import { readDocument } from './steps/document.ts';
import {
  endCheck,
  followRedirect,
  readListedSitemap,
  readPage,
  readSitemaps,
  readStylesheet,
} from './steps/extract.ts';
import { download, restUntilDue } from './steps/fetch.ts';
import { refuseUnfollowed } from './steps/postprocess.ts';
import { claimHost, failIfFatal, failIfGivenUp, obeyRobots, skipIfBlocked, takeSeat } from './steps/prefetch.ts';
import { packRecords } from './steps/write.ts';
import type { Turn } from './turn.ts';
import { changed, newVisit, type Visit } from './visit.ts';

export function chainsWith(robots: RobotsCache, extensions: readonly Extension[]): Chains {
  const added = (chain: ChainName | 'review'): Step[] => extensions.flatMap((extension) => extension[chain] ?? []);
  const maxCohort = extensions.some(({ buildsTrees }) => buildsTrees) ? 1 : MAX_COHORT;
  const downloader = extensions.reduceRight<Downloader>(
    (inner, { wrapDownload }) => wrapDownload?.(inner) ?? inner,
    (visit, turn) => download(visit, turn, maxCohort),
  );
  return {
    prefetch: [
      failIfFatal,
      skipIfBlocked,
      failIfGivenUp,
      takeSeat,
      claimHost,
      obeyRobots(robots),
      ...added('prefetch'),
    ],
    fetch: [...added('fetch'), restUntilDue, downloader],
    extract: [
      followRedirect,
      endCheck,
      readSitemaps,
      readListedSitemap,
      readStylesheet,
      readPage,
      readDocument,
      ...added('extract'),
    ],
    write: [...added('review'), packRecords, ...added('write')],
    postprocess: [refuseUnfollowed, ...added('postprocess')],
  };
}

/** A visit that has its outcome is still stored and has its links judged, unless it is to be tried again. */
function goesThrough({ outcome }: Visit, chain: ChainName): boolean {
  if (!outcome) return true;
  return isFinalOutcome(outcome) && (chain === 'write' || chain === 'postprocess');
}

function isThePagesFault(error: unknown, chain: ChainName): boolean {
  if (error instanceof CrawlGone || error instanceof FrontierError) return false;
  return !(error instanceof UserError && chain === 'prefetch');
}

/** Takes one URL through the five chains. Undefined means that the turn was over before it could be fetched. */
export async function runChains(chains: Chains, entry: QueueEntry, turn: Turn): Promise<Visit | undefined> {
  let visit = newVisit(entry);
  for (const name of CHAIN_NAMES) {
    try {
      for (const step of chains[name]) {
        if (!goesThrough(visit, name)) break;
        const change = step(visit, turn);
        // Awaiting even a change that needs no wait lets the rest of the cohort take this step too.
        if (change) visit = changed(visit, await change);
      }
    } catch (error) {
      if (error instanceof TurnOver || error instanceof SpoolError) return undefined;
      if (!isThePagesFault(error, name)) throw error;
      const detail = `${name}: ${messageOf(error)}`;
      visit = changed(visit, { links: [], outcome: { outcome: 'failed', reason: 'step-error', detail } });
    }
  }
  return visit;
}
