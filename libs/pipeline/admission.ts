import type { Settings } from '../config/index.ts';
import { type Frontier, type Links, shortAnchor, withinBudgets } from '../frontier/index.ts';
import { BLANK_RECORD, isHttp, keyOf, type QueueEntry } from '../model/index.ts';
import {
  coveringAreas,
  judge,
  landingArea,
  type Refusal,
  type ScopeRule,
  seedArea,
  URL_LIMITS,
} from '../scope/index.ts';
import type { Capture } from '../storage/index.ts';
import { asCandidate, type Offer } from './candidate.ts';
import { RecentSet } from './recent-set.ts';
import type { Sift, TurnResult } from './turn-result.ts';
import type { FoundLink } from './visit.ts';

/** The scope's verdicts on a turn's links, with a log record for each refusal. */
export interface Verdicts extends Links {
  readonly refusals: readonly Capture[];
  /** What need not be offered again, once these are committed. */
  readonly settled: readonly string[];
}

function refusalOf(entry: QueueEntry, { reason, detail }: Refusal): Capture {
  const { depth, via, seed } = entry;
  // A data: URL can be the whole page.
  const url = entry.url.slice(0, reason === 'scheme' ? 256 : 2 * URL_LIMITS.length);
  const anchor = shortAnchor(entry.anchor) || null;
  const record = { ...BLANK_RECORD, url, reason, depth, seed, via, anchor, ...(detail && { detail }) };
  return { kind: 'refusal', key: keyOf(entry), record, records: [] };
}

const seedLimitOf = ({ kind }: QueueEntry): Refusal => ({
  reason: 'seed-limit',
  ...(kind === 'sitemap' && { detail: 'a sitemap' }),
});

/** Passes links through the scope. It remembers what Redis has committed, so that most links go no further than here. */
export class Admission {
  private readonly settings: Settings;
  private readonly rules: readonly ScopeRule[];
  private readonly frontier: Pick<Frontier, 'inScope'>;
  private readonly queued = new RecentSet(19);
  private readonly refused = new RecentSet(15);
  /** Areas are only ever added, so only a yes is kept. */
  private readonly areas = new RecentSet(15);

  constructor(settings: Settings, rules: readonly ScopeRule[], frontier: Pick<Frontier, 'inScope'>) {
    this.settings = settings;
    this.rules = rules;
    this.frontier = frontier;
  }

  async judge({ offers, landings, spent }: Pick<TurnResult, 'offers' | 'landings' | 'spent'>): Promise<Verdicts> {
    const areas = landings.map((url) => landingArea(url, this.settings.scope));
    const uncovered = await this.uncovered([...offers.values()], areas);
    const [admitted, listed, settled]: [QueueEntry[], Set<QueueEntry>, string[]] = [[], new Set(), []];
    const refusals: Capture[] = [];
    const refused: Links['refused'][number][] = [];
    for (const [name, found] of offers) {
      const covered = !uncovered.has(found.entry.url) && this.isOwn(found.entry);
      const offer = this.placed(found, covered);
      const { entry } = offer;
      const refusal = judge(this.rules, asCandidate(offer, covered));
      if (!refusal) {
        admitted.push(entry);
        settled.push(name);
        if (offer.listed) listed.add(entry);
      } else if (!this.refused.has(entry.url)) {
        const capture = refusalOf(entry, refusal);
        refusals.push(capture);
        refused.push({ key: capture.key, reason: refusal.reason });
      }
    }
    if (this.settings.maxPagesPerSeed === null) return { areas, admitted, refused, refusals, settled };
    // Only Redis knows which of these will be queued, so each is logged as refused. A later fetch supersedes that.
    const links = withinBudgets({ areas, admitted, refused }, spent, (entry) => listed.has(entry));
    const spares = (links.spares ?? []).map(({ entry }) => refusalOf(entry, seedLimitOf(entry)));
    return { ...links, refusals: [...refusals, ...spares], settled };
  }

  /** Passes only the links that Redis may not have yet. Most are known, and need not be held until the turn's end. */
  readonly sift: Sift = (from, link) => {
    const name = this.nameOf(from, link);
    return link.carries?.again || !this.queued.has(name) ? name : undefined;
  };

  /** Call it only once Redis has committed these. */
  remember({ settled, refusals }: Verdicts): void {
    for (const name of settled) this.queued.add(name);
    for (const { record } of refusals) this.refused.add(record.url);
  }

  /** What tells one offer from another. Under a limit for each seed, the same URL may get in by one way and not another. */
  private nameOf(from: QueueEntry, { url, carries, listed }: FoundLink): string {
    if (carries?.kind === 'sitemap') return `sitemap ${url}`;
    return this.settings.maxPagesPerSeed === null ? url : `${from.seed} ${listed ?? carries?.kind ?? ''} ${url}`;
  }

  /** Under a limit for each seed, a seed keeps to its own area or the one that it landed in, and spends no other's pages. */
  private isOwn({ url, via, seed }: QueueEntry): boolean {
    const { maxPagesPerSeed, scope } = this.settings;
    if (maxPagesPerSeed === null || scope === 'all' || !isHttp(url)) return true;
    const isInArea = (each: string): boolean => [...coveringAreas(each, scope)].includes(seedArea(seed, scope));
    const whole = scope === 'domain' ? 'domain' : 'host';
    return isInArea(url) || (via !== null && !isInArea(via) && seedArea(url, whole) === seedArea(via, whole));
  }

  /** With --external check, a link is a check outside the scope and a page inside it, wherever it redirects from. */
  private placed(offer: Offer, covered: boolean): Offer {
    const { entry, listed } = offer;
    if (this.settings.external === 'skip' || listed || (entry.kind && entry.kind !== 'check')) return offer;
    return { ...offer, entry: { ...entry, kind: covered ? undefined : 'check' } };
  }

  /** The URLs that no area covers, at the cost of one question to Redis at most. */
  private async uncovered(offers: readonly Offer[], landed: readonly string[]): Promise<Set<string>> {
    const { scope } = this.settings;
    const unlessCovered = (url: string): string[] | undefined => {
      const areas = [];
      for (const area of coveringAreas(url, scope)) {
        if (this.areas.has(area) || landed.includes(area)) return undefined;
        areas.push(area);
      }
      return areas;
    };
    const doubtful = new Map<string, readonly string[]>();
    for (const { entry } of scope === 'all' ? [] : offers) {
      const areas = isHttp(entry.url) && unlessCovered(entry.url);
      if (areas) doubtful.set(entry.url, areas);
    }
    const found = new Set(await this.frontier.inScope([...new Set([...doubtful.values()].flat())]));
    for (const area of found) this.areas.add(area);
    for (const [url, areas] of doubtful) if (areas.some((area) => found.has(area))) doubtful.delete(url);
    return new Set(doubtful.keys());
  }
}
