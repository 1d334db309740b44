import { isHtml } from '../content/index.ts';
import { countersOf, type DroppedEntry, type FailedUrl, isBudgeted, type Retry } from '../frontier/index.ts';
import {
  BLANK_RECORD,
  type Candidate,
  type DueVisit,
  isFinalOutcome,
  isSuccess,
  isTurnedAway,
  keyOf,
  loggedFieldsOf,
  type QueueEntry,
  type SkipReason,
  shortDetail,
} from '../model/index.ts';
import type { TrapLearner } from '../scope/traps/index.ts';
import type { Capture } from '../storage/index.ts';
import { candidateOf, outranks } from './candidate.ts';
import { captureOfDropped } from './refusal.ts';
import { captureOfRevisit, countsOfRevisit } from './revisit/capture.ts';
import type { FoundLink, Visit } from './visit.ts';

export interface LinkFilter {
  /** What tells this link from others. Undefined if the frontier is known to have it. */
  nameIfNew(from: QueueEntry, link: FoundLink): string | undefined;
}

function captureOf({ entry, kind, record, warc, outcome = { outcome: 'fetched' } }: Visit): Capture {
  const page = { ...BLANK_RECORD, ...record, ...loggedFieldsOf(entry) };
  if (entry.kind === 'asset') page.asset = true;
  if (entry.kind === 'check') page.external = true;
  if (isFinalOutcome(outcome)) page.outcome = outcome.outcome;
  if (outcome.outcome === 'skipped' || outcome.outcome === 'failed') {
    page.reason = outcome.reason;
    if (outcome.detail) page.detail = shortDetail(outcome.detail);
  }
  return { kind, key: keyOf(entry), record: page, records: warc };
}

/** What a turn has to show for itself: captures for storage, and changes for the commit. */
export class TurnResult {
  readonly captures: Capture[] = [];
  /** The links that may be new, each once. */
  readonly candidates = new Map<string, Candidate>();
  /** Where seeds' redirects ended. */
  readonly landings: Pick<QueueEntry, 'url' | 'seed'>[] = [];
  readonly deferred: Retry[] = [];
  /** They go back to the queue, in the lane for renderers. */
  readonly handedOver: QueueEntry[] = [];
  readonly postponed: QueueEntry[] = [];
  /** Holds what the turn has learned of traps. */
  trapLearner: TrapLearner | undefined;
  /** Called once the turn counts. */
  readonly afterCommit: (() => void)[] = [];
  readonly failed: FailedUrl[] = [];
  readonly dropped: { key: string; reason: SkipReason }[] = [];
  readonly counts: Record<string, number> = {};
  readonly spent = new Map<string, { pages: number; open: number }>();
  private readonly origins = new Set<string>();
  private readonly filter: LinkFilter;

  constructor(filter: LinkFilter) {
    this.filter = filter;
  }

  /** True once a turn for each origin. */
  isFirstAt(origin: string): boolean {
    if (this.origins.has(origin)) return false;
    this.origins.add(origin);
    return true;
  }

  /** Has a visit stored, without counting it. */
  addCapture(visit: Visit): Capture {
    const capture = captureOf(visit);
    this.captures.push(capture);
    return capture;
  }

  addLinks(from: QueueEntry, links: readonly FoundLink[]): void {
    for (const link of links) {
      const name = this.filter.nameIfNew(from, link);
      if (name === undefined) continue;
      const candidate = candidateOf(from, link);
      const earlier = this.candidates.get(name);
      if (!earlier || outranks(candidate, earlier)) this.candidates.set(name, candidate);
    }
  }

  /** Takes an entry that the options have come to refuse while it waited. */
  addDropped(dropped: DroppedEntry): void {
    const capture = captureOfDropped(dropped);
    if (dropped.entry.revisit) {
      this.addRevisit(capture, dropped.entry.revisit);
      return;
    }
    this.captures.push(capture);
    this.dropped.push({ key: capture.key, reason: dropped.refusal.reason });
    if (isBudgeted(dropped.entry)) this.spend(dropped.entry.seed, capture);
  }

  /** Takes a visit that has been through the chains. Its worker has lived, so its entry loses its strikes. */
  addVisit(visit: Visit): void {
    const { strikes, ...entry } = visit.entry;
    const { outcome } = visit;
    if (outcome?.outcome === 'handed-over') {
      this.handedOver.push({ ...entry, needsBrowser: true });
      return;
    }
    if (outcome?.outcome === 'postponed') {
      this.postponed.push({ ...entry, standing: 'postponed' });
      return;
    }
    if (outcome?.outcome === 'deferred') {
      const attempts = outcome.costsAttempt ? (entry.attempts ?? 0) + 1 : entry.attempts;
      this.deferred.push({ entry: { ...entry, attempts }, reason: outcome.reason, waitMs: outcome.waitMs });
      return;
    }
    if (entry.revisit) {
      this.addRevisit(captureOf(visit), entry.revisit);
      this.addLinks(entry, visit.links);
      return;
    }
    const capture = this.addCapture(visit);
    const { record } = capture;
    this.countOutcome(entry, capture);
    if (isBudgeted(entry)) this.spend(entry.seed, capture);
    if (outcome?.outcome === 'failed') {
      this.failed.push({ reason: outcome.reason, detail: record.detail ?? '', at: new Date().toISOString(), entry });
    }
    if (entry.kind === 'seed') this.noteSeed(entry, capture);
    this.addLinks(entry, visit.links);
  }

  private addRevisit(made: Capture, due: DueVisit): void {
    const capture = captureOfRevisit(made, due);
    this.captures.push(capture);
    for (const [name, change] of Object.entries(countsOfRevisit(capture, due))) this.count(name, change);
    if (capture.record.change) this.count(`changes:${capture.record.change}`, 1);
  }

  private noteSeed(entry: QueueEntry, { record }: Capture): void {
    const hasLanded = record.outcome === 'fetched' && !record.location;
    if (isTurnedAway(record)) this.count('seeds:turned-away', 1);
    else if (hasLanded) this.count('seeds:fetched', 1);
    if (hasLanded && entry.chain) this.landings.push(entry);
  }

  private countOutcome(entry: QueueEntry, { kind, record }: Capture): void {
    const isSitemap = kind === 'sitemap';
    for (const name of countersOf(isSitemap ? kind : undefined, record.outcome, record.reason)) this.count(name, 1);
    if (entry.isRefetch) for (const name of countersOf(entry.kind, 'fetched', null)) this.count(name, -1);
    if (!record.original) this.count('bytes', record.bytes);
    else if (!record.rendered) this.count('unchanged', 1);
    if (record.change) this.count(`changes:${record.change}`, 1);
    if (record.rendered) this.count('rendered', 1);
    if (record.needsBrowser) this.count('need-browser', 1);
    if (record.truncated || record.linksCut || record.renderCut) this.count('cut', 1);
    if (record.unreadable) this.count(`unreadable:${record.unreadable}`, 1);
    if (!isSitemap && record.outcome === 'fetched' && (record.status ?? 0) >= 400) this.count('answered-4xx', 1);
  }

  /** One of the seed's URLs is no longer open, and may have been one of its pages. */
  private spend(seed: string, { kind, record }: Capture): void {
    const isPage =
      kind !== 'sitemap' && record.outcome === 'fetched' && isSuccess(record) && isHtml(record.contentType);
    const { pages = 0, open = 0 } = this.spent.get(seed) ?? {};
    this.spent.set(seed, { pages: pages + Number(isPage), open: open - 1 });
  }

  private count(name: string, change: number): void {
    this.counts[name] = (this.counts[name] ?? 0) + change;
  }
}
