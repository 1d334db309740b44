// The sweep over a crawl's partitions. Home is swept each time. Now and then it hands the caller a round over the others,
// which also brings them in line, carries their letters, moves quotas, and looks for the end.
import { isDeepStrictEqual } from 'node:util';
import { follow, leadingStamp } from './following.ts';
import { carryLetters } from './letters.ts';
import type { Partitions } from './partitions.ts';
import { bringInLine, hurryRound } from './pass-on.ts';
import { setQuotas, type Usage, wantedQuotas } from './quotas.ts';
import type { Scripts } from './scripts.ts';
import type { CrawlState } from './steering.ts';
import type { Waker, Waking } from './waker.ts';

export interface Sweep {
  readonly state: CrawlState;
  /** How many are out. It is exact for a crawl that is stopped. */
  readonly leases: number;
  /** Tokens that ended uncommitted, and dead writers. The crawl cannot finish until the folder knows of them. */
  readonly void?: readonly string[];
  readonly dead?: readonly string[];
}

/** Who sweeps. */
interface Caller {
  readonly process: string;
  readonly isAsleep: boolean;
}

/** What lua/parts/standing.lua says of a partition. */
interface Standing extends Usage {
  readonly isIdle: boolean;
  readonly mark: string;
  readonly follows: string;
  readonly revision: number;
  readonly hasLetters: boolean;
  readonly queued: number;
  readonly maxPages?: number;
  /** It is of a continuous crawl, and has not been told that the page limit is reached. */
  readonly awaitsFull: boolean;
  readonly recrawls: boolean;
}

interface Swept extends Sweep, Waking {
  readonly more: boolean;
  readonly standing: Standing;
  readonly round?: number;
  readonly isAtEnd?: boolean;
}

function totalsOf(standings: readonly Standing[]): Pick<Standing, 'queued' | 'fetched' | 'active'> {
  const sumOf = (name: 'queued' | 'fetched' | 'active'): number => standings.reduce((sum, each) => sum + each[name], 0);
  return { queued: sumOf('queued'), fetched: sumOf('fetched'), active: sumOf('active') };
}

export class Sweeper {
  private readonly partitions: Partitions;
  private readonly waker: Waker;

  constructor(partitions: Partitions, waker: Waker) {
    this.partitions = partitions;
    this.waker = waker;
  }

  async sweep(caller: Caller): Promise<Sweep> {
    const { home, others } = this.partitions;
    const first = await this.sweepOne(home, { ...caller, wantsRound: true });
    if (others.length === 0 || (!first.round && !first.dead)) return first;
    const replies = await Promise.all(others.map((scripts) => this.sweepOther(scripts, caller, first.dead)));
    const swept = [first, ...replies];
    const answered = swept.filter((each) => each !== undefined);
    const isWhole = answered.length === swept.length;
    const isSettled = await this.settle(swept, caller);
    const standings = answered.map(({ standing }) => standing);
    const round = isWhole && isSettled && first.state === 'running' ? first.round : undefined;
    return {
      state: round ? await this.conclude(standings, round, caller) : first.state,
      // A partition that does not answer may have some.
      leases: swept.reduce((sum, each) => sum + (each?.leases ?? 1), 0),
      void: answered.flatMap((each) => each.void ?? []),
      // Their files may be mended only once no partition takes their commits.
      dead: (isWhole && first.dead) || [],
    };
  }

  private async sweepOne(scripts: Scripts, args: object, isConfirmed = false): Promise<Swept> {
    for (;;) {
      const reply = await (isConfirmed
        ? scripts.runConfirmed<Swept>('sweep', args)
        : scripts.run<Swept>('sweep', args));
      await this.waker.wake(scripts, reply);
      if (!reply.more) return reply;
    }
  }

  private sweepOther(scripts: Scripts, caller: Caller, dead: Sweep['dead']): Promise<Swept | undefined> {
    return this.partitions.unlessStalled(`sweep ${scripts.partition}`, async () => {
      if (dead) await scripts.run('tidy', { expelled: dead });
      return this.sweepOne(scripts, caller);
    });
  }

  /** True if every partition was in line and had no letters. Otherwise it sees to that, and wakes what it has queued. */
  private async settle(swept: readonly (Swept | undefined)[], caller: Caller): Promise<boolean> {
    const { partitions } = this;
    const stamp = await leadingStamp(partitions.home);
    const senders = partitions.all.filter(({ partition }) => swept[partition]?.standing.hasLetters);
    const behind = partitions.others.filter(({ partition }) => (swept[partition]?.standing.follows ?? stamp) !== stamp);
    if (senders.length + behind.length === 0) return true;
    await Promise.all([
      ...behind.map((scripts) =>
        partitions.unlessStalled(`follow ${scripts.partition}`, () => follow(partitions, scripts)),
      ),
      ...senders.map((scripts) =>
        partitions.unlessStalled(`carry ${scripts.partition}`, () => carryLetters(partitions, scripts)),
      ),
    ]);
    await this.wakeParked(caller);
    return false;
  }

  private async wakeParked(caller: Caller): Promise<void> {
    const { home, others } = this.partitions;
    await Promise.all([this.sweepOne(home, caller), ...others.map((each) => this.sweepOther(each, caller, undefined))]);
  }

  /** With every partition's standing: finishes the crawl, or gives quota to those that have run out. */
  private async conclude(standings: readonly Standing[], round: number, caller: Caller): Promise<CrawlState> {
    const { partitions } = this;
    const { maxPages, revision = 0 } = standings[0] ?? {};
    const wanted = maxPages && wantedQuotas(standings, maxPages);
    if (wanted) {
      await partitions.unlessStalled('quotas', () => setQuotas(partitions, wanted, { round, revision, maxPages }));
      await this.wakeParked(caller);
    }
    const totals = totalsOf(standings);
    if (maxPages && totals.fetched >= maxPages && standings.some(({ awaitsFull }) => awaitsFull)) {
      const tell = () => partitions.map((scripts) => scripts.run('quota', { round, revision, isFull: true }));
      await partitions.unlessStalled('quotas', tell);
    }
    if (!standings.every(({ isIdle }) => isIdle)) {
      // The turns that are out may be the last.
      const isNearEnd = totals.queued === 0 || totals.fetched + totals.active === maxPages;
      if (isNearEnd && !standings[0]?.recrawls) await hurryRound(partitions);
      return 'running';
    }
    return (await partitions.unlessStalled('end', () => this.finishIfAgreed(standings, caller)))?.state ?? 'running';
  }

  /**
   * One round is no proof of the end, as links may have gone from a partition that it read late to one that it read
   * early. If a second finds that nothing has changed anywhere, all were idle at once.
   */
  private async finishIfAgreed(standings: readonly Standing[], caller: Caller): Promise<Sweep> {
    const { partitions } = this;
    const args = { ...caller, totals: totalsOf(standings) };
    const trial = await this.sweepOne(partitions.home, args);
    if (!trial.isAtEnd) return trial;
    const second = await partitions.map((scripts) => this.sweepOne(scripts, caller, true));
    if (!second.every(({ standing }, at) => isDeepStrictEqual(standing, standings[at]))) return trial;
    const last = await this.sweepOne(partitions.home, { ...args, agreedAt: standings[0]?.mark }, true);
    await bringInLine(partitions);
    return last;
  }
}
