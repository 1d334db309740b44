// When a host may be asked: the delay, Crawl-delay and back-off. lua/parts/pace.lua is Redis's half, and gets its
// constants from here. Clocks are Redis's: a worker is told spans of time, and reports spans of time.
import type { FailReason } from '../model/index.ts';

export type Delay = number | 'auto';

/** `--delay auto` is twice the last response time, within these bounds. */
const AUTO_DELAY_MS = { least: 250, most: 10_000 } as const;

export const FIRST_BACK_OFF_MS = 2000;
export const MAX_BACK_OFF_MS = 60_000;

/** BullMQ's delayed jobs fire late, so a wake-up comes this much early and the worker sleeps the rest. */
export const EARLY_MS = 120;

/** A claim on a host that crawls share is renewed this often, and outlasts the lease of a worker that freezes. */
export const CLAIM_RENEWAL_MS = 2000;
export const CLAIM_MS = 14_000;

/** A turn is bounded in URLs as well as in time, so that hosts share the workers fairly and little is in flight. */
const MAX_BATCH = 100;

/** A gap this short is slept whoever waits. */
export const MAX_SHORT_GAP_MS = 20;

/** So many URLs in a row that fail at their first try are taken for trouble of the host's. */
const INCIDENT_STREAK = 5;

/** The wait after a failure that `earlier` others came before. */
export const backOffMs = (earlier: number): number => Math.min(FIRST_BACK_OFF_MS * 2 ** earlier, MAX_BACK_OFF_MS);

/** The least and the most that a --delay can ask for. */
export const delayRangeOf = (delay: Delay): { least: number; most: number } =>
  delay === 'auto' ? AUTO_DELAY_MS : { least: delay, most: delay };

export interface Trouble {
  readonly reason: FailReason;
  readonly detail: string;
}

/** What a lease says of its slot's pace. */
export interface SlotPace {
  /** Until the slot's clock allows a request. */
  readonly waitMs: number;
  readonly gapMs: number;
  readonly crawlDelayMs: number;
  /** URLs in a row that failed at their first try. */
  readonly streak: number;
  /** The host has answered at some time in this crawl. */
  readonly hasAnswered: boolean;
}

/** What a commit tells the slot's next turn. */
export interface PaceReport {
  /** What is left of the gap. */
  readonly restMs: number;
  readonly gapMs: number;
  /** How many URLs the next lease should take. */
  readonly batch: number;
  readonly streak: number;
  /** The host answered in this turn, last in `responseMs`. */
  readonly hasAnswered: boolean;
  readonly responseMs: number;
  readonly isHealthy: boolean;
  readonly hadIncident: boolean;
  /** The rest is for the sake of another crawl at this host. */
  readonly isYielding: boolean;
}

/** A reason for the whole cluster to back off from a host. */
export interface Incident {
  readonly trouble: Trouble;
  /** How long the failed request took. */
  readonly ms: number;
  readonly retryAfterMs: number;
  /** The host had answered well earlier in this turn, so its back-off starts anew. */
  readonly hadRecovered: boolean;
  readonly hasAnswered: boolean;
  readonly retries: number;
  readonly giveUpMs: number;
}

interface PaceSettings {
  readonly delay: Delay;
  readonly retries: number;
  readonly giveUp: number;
}

/** A slot's clock, and its host's health, during one turn. */
export class Pacer {
  gapMs: number;
  hasAnswered: boolean;
  private readonly settings: PaceSettings;
  private readonly crawlDelayMs: number;
  private readyAt: number;
  private streak: number;
  private responseMs: number | undefined;
  private hasAnsweredWell = false;
  private hadAnsweredWellBefore = false;
  private hadIncident = false;
  private isYielding = false;

  constructor({ waitMs, gapMs, crawlDelayMs, streak, hasAnswered }: SlotPace, settings: PaceSettings) {
    this.readyAt = performance.now() + waitMs;
    this.gapMs = gapMs;
    this.crawlDelayMs = crawlDelayMs;
    this.streak = streak;
    this.hasAnswered = hasAnswered;
    this.settings = settings;
  }

  get restMs(): number {
    return Math.max(0, Math.ceil(this.readyAt - performance.now()));
  }

  get isNearlyDue(): boolean {
    return this.restMs <= MAX_SHORT_GAP_MS;
  }

  /** The gap that the slot keeps whatever the response time. */
  get leastGapMs(): number {
    return Math.max(delayRangeOf(this.settings.delay).least, this.crawlDelayMs);
  }

  restAtLeast(ms: number): void {
    this.readyAt = Math.max(this.readyAt, performance.now() + ms);
  }

  yieldToOtherCrawl(ms: number): void {
    this.isYielding = true;
    this.restAtLeast(ms);
  }

  /** Starts the gap after a request that took `ms`. A fast error never shortens it. */
  noteRequest(ms: number, wentWell: boolean): void {
    const { least, most } = delayRangeOf(this.settings.delay);
    const wanted = Math.max(2 * ms, wentWell ? 0 : this.gapMs);
    this.gapMs = Math.max(Math.min(Math.max(wanted, least), most), this.crawlDelayMs);
    this.readyAt = performance.now() + this.gapMs;
  }

  /** For a response of the slot's own host. */
  noteResponse(status: number, ms: number): void {
    this.hasAnswered = true;
    this.responseMs = ms;
    this.hadAnsweredWellBefore = this.hasAnsweredWell;
    if (status === 429 || status >= 500) return;
    this.hasAnsweredWell = true;
    this.streak = 0;
  }

  /** Counts a URL that failed at its first try. True once so many have in a row that the host is to blame. */
  noteFirstFailure(): boolean {
    return ++this.streak >= INCIDENT_STREAK;
  }

  noteIncident(trouble: Trouble, ms: number, retryAfterMs: number): Incident {
    this.hadIncident = true;
    // A bot check may come with a good status, which must not start the back-off anew.
    if (trouble.reason === 'bot-check') this.hasAnsweredWell = this.hadAnsweredWellBefore;
    return {
      trouble,
      ms,
      retryAfterMs,
      hadRecovered: this.hasAnsweredWell,
      // A host that its proxy never let us reach has not had its tries.
      hasAnswered: this.hasAnswered || trouble.reason === 'proxy-failed',
      retries: this.settings.retries,
      giveUpMs: this.settings.giveUp,
    };
  }

  /** The turn got through `visited` of its `leased` URLs. The next batch is sized by that. */
  report(visited: number, leased: number): PaceReport {
    return {
      restMs: this.restMs,
      gapMs: this.gapMs,
      batch: Math.min(MAX_BATCH, visited === leased ? 16 + 4 * visited : 4 + 2 * visited),
      streak: this.streak,
      hasAnswered: this.responseMs !== undefined,
      responseMs: this.responseMs ?? 0,
      isHealthy: this.hasAnsweredWell && !this.hadIncident,
      hadIncident: this.hadIncident,
      isYielding: this.isYielding,
    };
  }
}
