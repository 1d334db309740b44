import { isHtml } from '../content/index.ts';
import { type Commit, countersOf, type FailedUrl, isBudgeted } from '../frontier/index.ts';
import { BLANK_RECORD, keyOf, type QueueEntry } from '../model/index.ts';
import type { Capture } from '../storage/index.ts';
import { type Offer, offerOf, outranks } from './candidate.ts';
import type { FoundLink, Visit } from './visit.ts';

const MAX_DETAIL = 500;

/** Names a page's link, so that it is offered once. Undefined if it need not be offered at all. */
export type Sift = (from: QueueEntry, link: FoundLink) => string | undefined;

function captureOf({ entry, kind, record, warc, outcome = { outcome: 'fetched' } }: Visit): Capture {
  const { url, depth, seed, via, anchor } = entry;
  const page = { ...BLANK_RECORD, ...record, url, depth, seed, via, anchor };
  if (entry.kind === 'asset') page.asset = true;
  if (entry.kind === 'check') page.external = true;
  if (outcome.outcome === 'fetched') page.outcome = 'fetched';
  else if (outcome.outcome !== 'deferred') {
    page.outcome = outcome.outcome;
    page.reason = outcome.reason;
    // By way of bytes, which mends a character that the cut has split.
    if (outcome.detail) page.detail = Buffer.from(outcome.detail.slice(0, MAX_DETAIL)).toString();
  }
  return { kind, key: keyOf(entry), record: page, records: warc };
}

/** What a turn has to show for itself: records for storage, and changes for the commit. */
export class TurnResult {
  readonly captures: Capture[] = [];
  readonly offers = new Map<string, Offer>();
  /** Where seeds' redirects ended. */
  readonly landings: string[] = [];
  readonly deferred: Commit['deferred'][number][] = [];
  readonly failed: FailedUrl[] = [];
  readonly counts: Record<string, number> = {};
  readonly spent = new Map<string, { pages: number; open: number }>();
  private readonly origins = new Set<string>();
  private readonly sift: Sift;

  constructor(sift: Sift = (_, { url }) => url) {
    this.sift = sift;
  }

  /** True once a turn for each origin. */
  isFirstAt(origin: string): boolean {
    return !this.origins.has(origin) && Boolean(this.origins.add(origin));
  }

  archive(visit: Visit): Capture {
    const capture = captureOf(visit);
    this.captures.push(capture);
    return capture;
  }

  find(from: QueueEntry, links: readonly FoundLink[]): void {
    for (const link of links) {
      const name = this.sift(from, link);
      if (name === undefined) continue;
      const held = this.offers.get(name);
      if (!held || link.carries?.again || outranks(link, from, held)) this.offers.set(name, offerOf(from, link));
    }
  }

  /** Books a visit that has been through the chains. Returns its record, unless it is to be tried again. */
  settle(visit: Visit): Capture | undefined {
    const { strikes, ...entry } = visit.entry;
    if (visit.outcome?.outcome === 'deferred') {
      const { reason, waitMs, costsAttempt } = visit.outcome;
      const attempts = costsAttempt ? (entry.attempts ?? 0) + 1 : entry.attempts;
      this.deferred.push({ entry: { ...entry, attempts }, reason, waitMs });
      return undefined;
    }
    const capture = this.archive(visit);
    const {
      outcome,
      reason,
      detail = '',
      status,
      bytes,
      truncated,
      linksCut,
      location,
      contentType,
      original,
    } = capture.record;
    const kind = visit.kind === 'sitemap' ? 'sitemap' : undefined;
    for (const name of countersOf(kind, outcome, reason)) this.count(name, 1);
    if (entry.again) for (const name of countersOf(entry.kind, 'fetched', null)) this.count(name, -1);
    this.count(original ? 'unchanged' : 'bytes', original ? 1 : bytes);
    if (isBudgeted(entry)) {
      const isPage = !kind && outcome === 'fetched' && status !== null && status < 300 && isHtml(contentType);
      const { pages = 0, open = 0 } = this.spent.get(entry.seed) ?? {};
      this.spent.set(entry.seed, { pages: pages + Number(isPage), open: open - 1 });
    }
    if (truncated || linksCut) this.count('cut', 1);
    if (!kind && outcome === 'fetched' && status !== null && status >= 400) this.count('answered-4xx', 1);
    if (visit.outcome?.outcome === 'failed') {
      this.failed.push({ reason: visit.outcome.reason, detail, at: new Date().toISOString(), entry });
    }
    if (entry.kind === 'seed' && outcome === 'fetched' && !location) {
      this.count('seeds:fetched', 1);
      if (entry.chain) this.landings.push(entry.url);
    }
    this.find(entry, visit.links);
    return capture;
  }

  private count(name: string, change: number): void {
    this.counts[name] = (this.counts[name] ?? 0) + change;
  }
}
