import { blankRecord, type Capture } from '../archive/index.ts';
import type { Settings } from '../config/index.ts';
import { type Entry, type Frontier, keyOf, type Links, shortAnchor } from '../frontier/index.ts';
import {
  type Candidate,
  coveringAreas,
  judge,
  landingArea,
  type Refusal,
  type ScopeRule,
  trapLimits,
} from '../scope/index.ts';
import { isHttp } from '../url/index.ts';
import type { Finds, Ledger } from './ledger.ts';
import { Recent } from './recent.ts';
import type { Found } from './visit.ts';

const MAX_WHY = 500;

interface Offer {
  readonly entry: Entry;
  readonly barred: Refusal | undefined;
}

/** The scope's verdicts on a turn's links, with a log record for each refusal. */
export interface Verdicts extends Links {
  readonly refusals: readonly Capture[];
}

const nameOf = (url: string, kind: Entry['kind']): string => (kind === 'sitemap' ? `sitemap:${url}` : url);

const offerOf = (from: Entry, { url, anchor = null, carries, barred, why }: Found): Offer => ({
  entry: { url, depth: from.depth + 1, via: from.url, anchor, seed: from.seed, ...carries },
  barred: barred && { reason: barred, ...(why && { detail: why.slice(0, MAX_WHY) }) },
});

const asCandidate = ({ entry: { url, depth, via, kind }, barred }: Offer, covered: boolean): Candidate => ({
  url,
  depth,
  via: via ?? '',
  covered,
  exempt: kind === 'seed' || kind === 'sitemap',
  barred,
});

/** A page's link as it would be queued, and as the scope sees it. */
export function candidateOf(from: Entry, link: Found, covered: boolean): { offered: Entry; candidate: Candidate } {
  const offer = offerOf(from, link);
  return { offered: offer.entry, candidate: asCandidate(offer, covered) };
}

/** Of two offers of one URL in a turn, the one that the scope is likelier to admit, or that carries more. */
function outranks({ carries, barred }: Found, from: Entry, held: Offer): boolean {
  // A logout link stays one, whatever another page calls it.
  if (barred === 'logout' || held.barred?.reason === 'logout') return barred === 'logout';
  if (barred || held.entry.chain) return false;
  return (
    held.barred !== undefined ||
    (carries?.chain ?? carries?.paging) !== undefined ||
    (carries?.depth ?? from.depth + 1) < held.entry.depth
  );
}

function refusalOf(entry: Entry, { reason, detail }: Refusal): Capture {
  const { depth, via, seed } = entry;
  // A data: URL can be the whole page.
  const url = entry.url.slice(0, reason === 'scheme' ? 256 : 2 * trapLimits.length);
  const anchor = shortAnchor(entry.anchor) || null;
  const record = { ...blankRecord, url, reason, depth, seed, via, anchor, ...(detail && { detail }) };
  return { kind: 'refusal', key: keyOf(entry), record };
}

/** Passes links through the scope. It remembers what Redis has committed, so that most links go no further than here. */
export class Admission {
  private readonly settings: Settings;
  private readonly rules: readonly ScopeRule[];
  private readonly frontier: Pick<Frontier, 'inScope'>;
  private readonly queued = new Recent(60_000);
  private readonly refused = new Recent(20_000);
  /** Areas are only ever added, so only a yes is kept. */
  private readonly areas = new Recent(20_000);

  constructor(settings: Settings, rules: readonly ScopeRule[], frontier: Pick<Frontier, 'inScope'>) {
    this.settings = settings;
    this.rules = rules;
    this.frontier = frontier;
  }

  async judge({ finds, landings }: Pick<Ledger, 'finds' | 'landings'>): Promise<Verdicts> {
    const areas = landings.map((url) => landingArea(url, this.settings.scope));
    const offers = this.offersOf(finds);
    const uncovered = await this.uncovered(offers, areas);
    const admitted: Entry[] = [];
    const refusals: Capture[] = [];
    const refused: Links['refused'][number][] = [];
    for (const offer of offers) {
      const { entry } = offer;
      const refusal = judge(this.rules, asCandidate(offer, !uncovered.has(entry.url)));
      if (!refusal) admitted.push(entry);
      else if (!this.refused.has(entry.url)) {
        const capture = refusalOf(entry, refusal);
        refusals.push(capture);
        refused.push({ key: capture.key, reason: refusal.reason });
      }
    }
    return { areas, admitted, refused, refusals };
  }

  /** Call it only once Redis has committed these. */
  remember({ admitted, refusals }: Verdicts): void {
    for (const { url, kind } of admitted) this.queued.add(nameOf(url, kind));
    for (const { record } of refusals) this.refused.add(record.url);
  }

  private offersOf(finds: readonly Finds[]): Offer[] {
    const offers = new Map<string, Offer>();
    for (const { from, links } of finds) {
      for (const link of links) {
        const name = nameOf(link.url, link.carries?.kind);
        if (this.queued.has(name) && !link.carries?.again) continue;
        const held = offers.get(name);
        if (!held || link.carries?.again || outranks(link, from, held)) offers.set(name, offerOf(from, link));
      }
    }
    return [...offers.values()];
  }

  /** The URLs that no area covers, at the cost of one question to Redis at most. */
  private async uncovered(offers: readonly Offer[], landed: readonly string[]): Promise<Set<string>> {
    const { scope } = this.settings;
    const isCovered = (url: string): boolean => {
      for (const area of coveringAreas(url, scope)) if (this.areas.has(area) || landed.includes(area)) return true;
      return false;
    };
    const urls = scope === 'all' ? [] : offers.map(({ entry }) => entry.url);
    const doubtful = urls.filter((url) => isHttp(url) && !isCovered(url));
    const areasOf = doubtful.map((url) => [...coveringAreas(url, scope)]);
    const found = new Set(await this.frontier.inScope([...new Set(areasOf.flat())]));
    for (const area of found) this.areas.add(area);
    return new Set(doubtful.filter((_, at) => !areasOf[at]?.some((area) => found.has(area))));
  }
}
