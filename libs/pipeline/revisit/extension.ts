// How a continuous crawl's visits join the chains. It costs a first visit nothing, so every worker has it: a queue may
// still hold revisits after --recrawl is switched off.
import type { Replacements } from '../../frontier/index.ts';
import {
  type DueVisit,
  type EarlierPointer,
  isSuccess,
  type QueueEntry,
  wentThroughBrowser,
} from '../../model/index.ts';
import type { CrawlFolder, EarlierResponse } from '../../storage/index.ts';
import { openEarlier, recallIfUnchanged } from '../baseline.ts';
import type { Downloader, Extension, Step } from '../extension.ts';
import type { Turn } from '../turn.ts';
import { changed, type Visit } from '../visit.ts';

function pointersTo({ version }: DueVisit, { name: crawl, id }: CrawlFolder): EarlierPointer[] {
  const { warc, original } = version;
  return warc ? [{ crawl, id, ...warc }, ...(original ? [original] : [])] : [];
}

/** A server answers a conditional POST with 412 where it would answer a GET with 304. */
function withConditions(visit: Visit, { version, state }: DueVisit, earlier: EarlierResponse, turn: Turn): Visit {
  const { entry, request } = visit;
  const mayGetMore = version.truncated && (version.contentCutAt ?? version.bytes) < turn.settings.maxBodySize;
  if (version.status !== 200 || mayGetMore || entry.post) return visit;
  const headers = { ...(state?.conditions ?? earlier.conditions), ...request.headers };
  return changed(visit, { request: { ...request, headers } });
}

/** A page that has the same bytes is not read again, unless it is a browser that makes its content. */
async function downloadIfChanged(
  download: Downloader,
  unfetched: Visit,
  turn: Turn,
  due: DueVisit,
  earlier: EarlierResponse,
): Promise<Visit> {
  const visit = await download(withConditions(unfetched, due, earlier, turn), turn);
  if (visit.outcome || !isSuccess(due.version)) return visit;
  const needsBrowser = wentThroughBrowser(due.version);
  const outcome = { outcome: 'fetched' } as const;
  if (visit.response?.status === 304 && !needsBrowser) {
    return changed(visit, { unchanged: { earlier, profile: 'server-not-modified' }, outcome });
  }
  const recalled = await recallIfUnchanged(visit, earlier, turn);
  return recalled.unchanged && !needsBrowser ? changed(recalled, { outcome }) : recalled;
}

const noteIfAdded: Step = ({ entry, kind, response, record, outcome }) => {
  const isPage = kind === 'page' && entry.kind !== 'asset' && entry.kind !== 'check' && !record.location;
  const isFetched = response && isSuccess(response) && (outcome?.outcome ?? 'fetched') === 'fetched';
  return isPage && isFetched ? { record: { change: 'added' } } : undefined;
};

/** Asks for a page only if it has changed since its latest version in `folder`, and says what the visit found. */
export function revisitExtension(folder: CrawlFolder, replacements: Replacements): Extension {
  /** From a visit's download to its review. */
  const earlierOf = new WeakMap<QueueEntry, EarlierResponse>();

  async function downloadAgain(download: Downloader, visit: Visit, turn: Turn, due: DueVisit): Promise<Visit> {
    const earlier = await openEarlier(folder, pointersTo(due, folder));
    if (!earlier) return download(visit, turn);
    earlierOf.set(visit.entry, earlier);
    return downloadIfChanged(download, visit, turn, due, earlier);
  }

  async function reviewRevisit(visit: Visit, turn: Turn, due: DueVisit): Promise<Visit> {
    const { judgeRevisit } = await import('./judge.ts');
    const earlier = earlierOf.get(visit.entry);
    return judgeRevisit({ visit, due, earlier, folder, comparison: turn.settings, replacements });
  }

  const review: Step = (visit, turn) => {
    const { revisit, isNew } = visit.entry;
    if (revisit) return reviewRevisit(visit, turn, revisit);
    return isNew ? noteIfAdded(visit, turn) : undefined;
  };

  return {
    wrapDownload: (download) => (visit, turn) => {
      const { revisit } = visit.entry;
      return revisit ? downloadAgain(download, visit, turn, revisit) : download(visit, turn);
    },
    review: [review],
  };
}
