import { hostOf, isSitemapFile, type QueueEntry, type TrapLessons } from '../../model/index.ts';
import { dateIn, monthsAhead } from './dates.ts';
import { evidenceInWords, isSampleDue, isSuspect, isTrap, NEEDED_WEIGHT, WEIGHTS } from './evidence.ts';
import {
  type Examiner,
  type Finding,
  isDeeperThan,
  offersItsOwnName,
  offersVariants,
  segmentCountOf,
} from './examiner.ts';
import { groupsOf, rangesOf, type UrlKind, urlKindOf } from './groups.ts';
import { disownsItself, isHinted } from './hints.ts';
import type { TrapLedger } from './ledger.ts';
import type { FetchedLink, FetchedPage } from './marks.ts';
import type { SpotChecks } from './spot-checks.ts';

const MAX_EXAMPLE_LENGTH = 300;
/** So many of a host's pages with no query or date go unexamined at first, which spares small sites altogether. */
const FIRST_PATHS = 10;
/** A query that is one number. */
const SERIES = /^([^?]*\?[^&;=]*=)(\d+)$/;

export type TrapDecision =
  | { readonly action: 'fetch' | 'postpone' }
  | { readonly action: 'skip'; readonly group: string; readonly detail: string };

/** Only a page's plain link can be a trap: not what a user, a rule, a sitemap, a redirect or a baseline asked for. */
function isPlainLink({ kind, post, paging, chain, prior, via, anchor, standing }: QueueEntry): boolean {
  const isListed = via !== null && anchor === null && isSitemapFile(via);
  return !(kind || post || paging || chain || prior || isListed) && standing !== 'trusted';
}

/** Skipping one step of a series would hide all the rest from the samples. --max-depth bounds a series. */
function isNextInSeries({ url, via }: QueueEntry): boolean {
  const [, series, number] = SERIES.exec(url) ?? [];
  const [, linkerSeries, linkerNumber] = SERIES.exec(via ?? '') ?? [];
  return series !== undefined && series === linkerSeries && Number(number) > Number(linkerNumber);
}

function neededWeightOf(url: string, kind: UrlKind, now: number): number {
  const date = kind === 'date' && dateIn(url);
  if (!date) return NEEDED_WEIGHT.usual;
  return monthsAhead(date, now) > 0 ? NEEDED_WEIGHT.futureDates : NEEDED_WEIGHT.pastDates;
}

/** Learns from one turn's pages, and decides on its URLs. docs/traps.md has the reasoning. */
export class TrapLearner {
  private readonly ledger: TrapLedger;
  private readonly examiner: Examiner;
  private readonly spotChecks: SpotChecks;
  private readonly now: () => number;

  constructor(ledger: TrapLedger, examiner: Examiner, spotChecks: SpotChecks, now: () => number) {
    this.ledger = ledger;
    this.examiner = examiner;
    this.spotChecks = spotChecks;
    this.now = now;
  }

  /** A suspect goes to the back of the queue once, so that what its group's pages link to is seen before it is judged. */
  decide(entry: QueueEntry): TrapDecision {
    const { ledger } = this;
    if (ledger.isEmpty || !isPlainLink(entry)) return { action: 'fetch' };
    const kind = urlKindOf(entry);
    if (kind === 'query' ? isNextInSeries(entry) : !entry.standing) return { action: 'fetch' };
    const groups = groupsOf(entry.url, kind);
    if (entry.standing !== 'postponed') {
      const hasHint = kind === 'query' && entry.standing === 'doubted';
      return { action: groups.some((group) => isSuspect(ledger.of(group), hasHint)) ? 'postpone' : 'fetch' };
    }
    const group = groups.find((each) => isTrap(ledger.of(each)));
    if (group === undefined || isSampleDue(ledger.of(group))) return { action: 'fetch' };
    if (ledger.unsampled(group, rangesOf(entry.url, kind, this.now())).length > 0) return { action: 'fetch' };
    ledger.addSkipped(group, entry);
    return { action: 'skip', group, detail: `${group}: ${evidenceInWords(ledger.of(group))}` };
  }

  /** Takes a page that was fetched. Returns the test for those of its links that are in doubt, if any can be. */
  async observe(entry: QueueEntry, page: FetchedPage): Promise<((link: FetchedLink) => boolean) | undefined> {
    const kind = urlKindOf(entry);
    const groups = groupsOf(entry.url, kind);
    const finding = await this.findingOf(entry, page, kind, groups);
    const isRepeat = finding === 'repeat' || finding === 'copy';
    if (isRepeat) this.blame(entry, kind, groups, WEIGHTS[finding]);
    else if (finding === 'new') this.credit(entry, kind, groups);
    const isDisowned = disownsItself(page);
    if (!isRepeat && !isDisowned && !page.links.some(({ isNofollow }) => isNofollow)) return undefined;
    const depth = segmentCountOf(entry.url);
    const host = hostOf(entry.url);
    const leadsOn = (url: string): boolean =>
      dateIn(url) !== undefined || (kind === 'path' && segmentCountOf(url) > depth);
    return (link) => hostOf(link.url) === host && (isHinted(link, page, isDisowned) || (isRepeat && leadsOn(link.url)));
  }

  lessons(): TrapLessons {
    return { changes: this.ledger.changes(), marks: [...this.examiner.marks] };
  }

  /** A page that is not examined counts as new. */
  private async findingOf(entry: QueueEntry, page: FetchedPage, kind: UrlKind, groups: string[]): Promise<Finding> {
    const { ledger, examiner, spotChecks } = this;
    if (offersVariants(page)) examiner.noteOriginal(page, this.now());
    const name = `${hostOf(entry.url)} ${groups[0]}`;
    const hasCause = kind === 'path' ? offersItsOwnName(page) : groups.some((group) => ledger.of(group).repeats > 0);
    const isInDoubt = entry.standing !== undefined || disownsItself(page);
    // Paths can go on without end only by growing.
    const isDue = (): boolean =>
      kind === 'path'
        ? isDeeperThan(entry.url, entry.via) && spotChecks.isDue(name, FIRST_PATHS)
        : spotChecks.isDue(name, 0);
    if (!isInDoubt && !hasCause && !isDue()) return 'new';
    const finding = await examiner.examine(page, entry, kind, this.now());
    spotChecks.note(name, finding === 'new');
    return finding;
  }

  private credit(entry: QueueEntry, kind: UrlKind, groups: readonly string[]): void {
    if (this.ledger.isEmpty) return;
    // A new page says nothing of the deeper paths, unless it is one of them.
    const own = kind === 'path' && !entry.standing ? [] : groups;
    for (const group of [...own, ...linkerGroupsOf(entry)]) this.ledger.addNew(group);
  }

  private blame(entry: QueueEntry, kind: UrlKind, groups: readonly string[], weight: number): void {
    const { url } = entry;
    const now = this.now();
    const repeat = {
      weight,
      needed: neededWeightOf(url, kind, now),
      ranges: rangesOf(url, kind, now),
      example: url.slice(0, MAX_EXAMPLE_LENGTH),
      linkedFrom: linkerGroupsOf(entry)[0] ?? '',
    };
    for (const group of groups) this.ledger.addRepeat(group, repeat);
  }
}

function linkerGroupsOf({ via, standing }: QueueEntry): string[] {
  if (via === null) return [];
  const kind = urlKindOf({ url: via, via: null });
  return kind === 'path' && !standing ? [] : groupsOf(via, kind);
}
