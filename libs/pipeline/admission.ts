import type { Settings } from '../config/index.ts';
import { type Frontier, type Links, withinBudgets } from '../frontier/index.ts';
import {
  bandNumberOf,
  type Candidate,
  hostOf,
  isHttp,
  type QueueEntry,
  type Refusal,
  requestName,
  type SkipReason,
} from '../model/index.ts';
import {
  type BandRule,
  bandRule,
  coveringAreas,
  dropRule,
  inItsBand,
  judge,
  landingArea,
  type ScopeRule,
  seedArea,
} from '../scope/index.ts';
import type { Capture } from '../storage/index.ts';
import { candidateOf } from './candidate.ts';
import { RecentSet } from './recent-set.ts';
import { captureOfRefusal, captureOfSpare } from './refusal.ts';
import { TimeSlice } from './time-slice.ts';
import type { LinkFilter, TurnResult } from './turn-result.ts';
import type { FoundLink, Visit } from './visit.ts';

/** The scope's verdicts on a turn's links, with a log record for each refusal. */
export interface Verdicts extends Links {
  readonly refusals: readonly Capture[];
  /** The names of the admitted links, and of those refused for good. Once committed, they need not be judged again. */
  readonly admittedNames: readonly string[];
}

/** A link that a step turned down is logged apart from one to the same URL that only the scope refused. */
const refusalName = (link: Pick<QueueEntry, 'url' | 'post'>, refusedFor: SkipReason | undefined): string =>
  refusedFor ? `${refusedFor} ${requestName(link)}` : requestName(link);

/** Passes links through the scope. It remembers what Redis has committed, so that most links go no further than here. */
export class Admission implements LinkFilter {
  /** The reason to drop an entry that was queued under other options. */
  readonly refusalOfWaiting: (entry: QueueEntry) => Refusal | undefined;
  private readonly bandOf: BandRule;
  private readonly settings: Settings;
  private readonly rules: readonly ScopeRule[];
  private readonly frontier: Pick<Frontier, 'inScope'>;
  private readonly queued = new RecentSet(19);
  private readonly refused = new RecentSet(15);
  /** Areas are only ever added to the scope, so only a yes is kept. */
  private readonly areasInScope = new RecentSet(15);

  constructor(settings: Settings, rules: readonly ScopeRule[], frontier: Pick<Frontier, 'inScope'>) {
    this.settings = settings;
    this.rules = rules;
    this.frontier = frontier;
    this.refusalOfWaiting = dropRule(settings);
    this.bandOf = bandRule(settings);
  }

  nameIfNew(from: QueueEntry, link: FoundLink): string | undefined {
    const name = this.nameOf(from, link);
    return link.carries?.isRefetch || !this.queued.has(name) ? name : undefined;
  }

  async judge({
    candidates,
    landings,
    spent,
  }: Pick<TurnResult, 'candidates' | 'landings' | 'spent'>): Promise<Verdicts> {
    const areas = landings.map((landing) => landingArea(landing, this.settings.scope));
    const uncovered = await this.uncoveredUrls(candidates.values(), areas);
    const admitted: Candidate[] = [];
    const admittedNames: string[] = [];
    const refusals: Capture[] = [];
    const refused: Links['refused'][number][] = [];
    const slice = new TimeSlice();
    for (const [name, found] of candidates) {
      if (slice.isUp) await slice.next();
      const isCovered = !uncovered.has(found.url) && this.keepsToItsSeed(found);
      const candidate = this.asPageOrCheck(found, isCovered);
      const refusal = judge(this.rules, candidate, isCovered);
      // It holds whatever else refuses the link, since that may be lifted.
      const isFinal = candidate.refusal?.isFinal;
      if (!refusal) {
        admitted.push(inItsBand(this.bandOf, candidate));
        admittedNames.push(name);
      } else if (isFinal || !this.refused.has(refusalName(candidate, candidate.refusal?.reason))) {
        const capture = captureOfRefusal(candidate, refusal);
        refusals.push(capture);
        refused.push({ key: capture.key, url: candidate.url, reason: refusal.reason, isFinal });
        if (isFinal) admittedNames.push(name);
      }
    }
    if (this.settings.maxPagesPerSeed === null) return { areas, admitted, refused, refusals, admittedNames };
    const links = withinBudgets({ areas, admitted, refused }, spent);
    // Only Redis knows which spares will be queued, so each is logged as refused. A later fetch supersedes that.
    for (const spare of links.spares ?? []) {
      if (slice.isUp) await slice.next();
      refusals.push(captureOfSpare(spare));
    }
    return { ...links, refusals, admittedNames };
  }

  /** Whether a visit has found a URL of its host that should come before the rest of its batch. */
  findsEarlierBand({ entry, links }: Visit): boolean {
    const { prefer, defer } = this.settings;
    if (prefer.length + defer.length === 0) return false;
    const host = hostOf(entry.url);
    return links.some((link) => {
      const candidate = inItsBand(this.bandOf, candidateOf(entry, link));
      if (bandNumberOf(candidate) >= bandNumberOf(entry) || this.nameIfNew(entry, link) === undefined) return false;
      return !judge(this.rules, candidate, true) && hostOf(link.url) === host;
    });
  }

  /** Those of these links, refused earlier, that pass now. It gives none that it has lately given. */
  async readmit(links: readonly Candidate[]): Promise<Candidate[]> {
    const uncovered = await this.uncoveredUrls(links, []);
    return links.flatMap((found) => {
      const isCovered = !uncovered.has(found.url) && this.keepsToItsSeed(found);
      const candidate = this.asPageOrCheck(found, isCovered);
      const name = this.nameOf(found, { ...found, carries: found });
      if (this.queued.has(name) || judge(this.rules, candidate, isCovered)) return [];
      this.queued.add(name);
      return [candidate];
    });
  }

  /** The same entries, but that checks which a later seed has brought into scope are pages. */
  async promoteChecks(entries: readonly QueueEntry[]): Promise<readonly QueueEntry[]> {
    const checks = entries.filter(({ kind }) => kind === 'check');
    // Under a limit for each seed, a link never leads into another seed's area.
    if (checks.length === 0 || this.settings.maxPagesPerSeed !== null) return entries;
    const uncovered = await this.uncoveredUrls(checks, []);
    return entries.map((entry) => {
      const page = { ...entry, kind: undefined };
      return entry.kind === 'check' && !judge(this.rules, page, !uncovered.has(entry.url)) ? page : entry;
    });
  }

  /** Call it only once Redis has committed these. */
  remember({ admittedNames, refusals }: Verdicts): void {
    for (const name of admittedNames) this.queued.add(name);
    for (const { record } of refusals) this.refused.add(refusalName(record, record.link?.refusedFor));
  }

  /** Under a limit for each seed, the same URL may get in by one way and not by another, so the way is part of its name. */
  private nameOf(from: QueueEntry, { url, carries, isInSitemap }: FoundLink): string {
    if (carries?.kind === 'sitemap') return `sitemap ${url}`;
    const name = requestName({ url, post: carries?.post });
    if (this.settings.maxPagesPerSeed === null) return name;
    return `${from.seed} ${isInSitemap ?? carries?.kind ?? ''} ${name}`;
  }

  /** Under a limit for each seed, a seed keeps to its own area or the one that it landed in, and spends no other's pages. */
  private keepsToItsSeed({ url, via, seed }: Candidate): boolean {
    const { maxPagesPerSeed, scope } = this.settings;
    if (maxPagesPerSeed === null || scope === 'all' || !isHttp(url)) return true;
    const isInArea = (each: string): boolean => [...coveringAreas(each, scope)].includes(seedArea(seed, scope));
    const whole = scope === 'domain' ? 'domain' : 'host';
    return isInArea(url) || (via !== null && !isInArea(via) && seedArea(url, whole) === seedArea(via, whole));
  }

  /** With --external check, a link is a page inside the scope and a check outside it, wherever it redirects from. No POST is a check. */
  private asPageOrCheck(candidate: Candidate, isCovered: boolean): Candidate {
    const { kind, isInSitemap, post } = candidate;
    if (this.settings.external === 'skip' || isInSitemap || post || (kind && kind !== 'check')) return candidate;
    return { ...candidate, kind: isCovered ? undefined : 'check' };
  }

  /** The URLs that no area covers, at the cost of one question to Redis at most. */
  private async uncoveredUrls(candidates: Iterable<Candidate>, newAreas: readonly string[]): Promise<Set<string>> {
    if (this.settings.scope === 'all') return new Set();
    const doubtful = new Map<string, readonly string[]>();
    const slice = new TimeSlice();
    for (const { url } of candidates) {
      if (slice.isUp) await slice.next();
      const areas = isHttp(url) && this.areasToAskFor(url, newAreas);
      if (areas) doubtful.set(url, areas);
    }
    const found = new Set(await this.frontier.inScope([...new Set([...doubtful.values()].flat())]));
    for (const area of found) this.areasInScope.add(area);
    for (const [url, areas] of doubtful) if (areas.some((area) => found.has(area))) doubtful.delete(url);
    return new Set(doubtful.keys());
  }

  /** The areas that would cover the URL, or undefined if one of them is known to. */
  private areasToAskFor(url: string, newAreas: readonly string[]): string[] | undefined {
    const areas = [];
    for (const area of coveringAreas(url, this.settings.scope)) {
      if (this.areasInScope.has(area) || newAreas.includes(area)) return undefined;
      areas.push(area);
    }
    return areas;
  }
}
