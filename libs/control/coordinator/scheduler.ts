// Feeds the frontier from the schedule. All that it knows is in recrawl.sqlite and in Redis, so another coordinator can
// take over at any instant.
import type { Logger } from 'pino';
import { sleep } from '../../base/index.ts';
import { openShareOf, opensInMs, type Settings, settingsOf, soonestRevisitOf } from '../../config/index.ts';
import { FrontierError, Revisits, type Snapshot } from '../../frontier/index.ts';
import { hostOf } from '../../model/index.ts';
import { Schedule, ScheduleDiskError, type ScheduleTerms } from '../../recrawl/schedule/index.ts';
import { dropRule } from '../../scope/index.ts';
import { type CrawlFolder, StoreError } from '../../storage/index.ts';
import { type CrawlHandle, sparingWarner } from '../crawl.ts';

const SHORTEST_STEP_MS = 100;
const LONGEST_STEP_MS = 1000;
/** A compaction changes the logs, and no counter. */
const LONGEST_UNFOLLOWED_MS = 10_000;
/** Counting what is overdue takes time by their number, and gets no more than one part in this many of all time. */
const SUMMARY_SHARE = 50;

function scheduleTermsOf(settings: Settings): ScheduleTerms | undefined {
  const { recrawl, recrawlMax, recrawlBudget, exclude, maxDepth, block, window } = settings;
  if (recrawl === 'off') return undefined;
  const policy: ScheduleTerms['policy'] = {
    recrawl,
    recrawlMin: soonestRevisitOf(settings),
    recrawlMax,
    recrawlBudget,
  };
  const refusalOf = dropRule(settings);
  return {
    policy,
    stamp: JSON.stringify([policy, exclude, maxDepth, block]),
    openShare: openShareOf(window),
    isWanted: (entry) => !refusalOf(entry) && !block.includes(hostOf(entry.url)),
  };
}

/** These pass, and the next step makes up for the one that met them. */
const isPassing = (error: unknown): error is Error =>
  error instanceof StoreError || error instanceof ScheduleDiskError || error instanceof FrontierError;

export class Scheduler {
  private readonly crawl: CrawlHandle;
  private readonly schedule: Schedule;
  private readonly revisits: Revisits;
  private readonly warn: (message: string) => void;
  private options: { readonly json: string; readonly settings: Settings; readonly terms?: ScheduleTerms } | undefined;
  /** Every commit changes the counters, so the logs are seldom read unless those differ from these. */
  private followed = { counts: '', at: 0 };
  private nextSummaryAt = 0;

  constructor(crawl: CrawlHandle, folder: CrawlFolder, log: Logger) {
    this.crawl = crawl;
    this.schedule = new Schedule(folder);
    this.revisits = new Revisits(crawl.partitions, folder);
    this.warn = sparingWarner(log);
  }

  /** Returns when the signal fires. */
  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const restMs = await this.step(signal).catch((error: unknown) => {
        if (!isPassing(error)) throw error;
        this.warn(`${error.message} Revisits wait meanwhile.`);
        return LONGEST_STEP_MS;
      });
      await sleep(restMs, signal);
    }
  }

  /** Call it once no turn is out, so that the last changes are listed and the last visits planned. */
  async finish(): Promise<void> {
    try {
      const snapshot = await this.crawl.inspection.snapshot();
      await this.follow(snapshot);
      const { terms } = this.optionsIn(snapshot);
      if (!terms) return;
      await this.schedule.plan(terms);
      await this.publish(terms);
    } catch (error) {
      if (!isPassing(error)) throw error;
      this.warn(`${error.message} The last changes are listed when the crawl is resumed.`);
    }
  }

  close(): void {
    this.schedule.close();
  }

  /** Returns how long to rest. */
  private async step(signal: AbortSignal): Promise<number> {
    // In this order, an empty frontier has had every ticket up to `taken`, and the logs have all that became of them.
    const taken = await this.revisits.lastTicket();
    const snapshot = await this.crawl.inspection.snapshot();
    const { settings, terms } = this.optionsIn(snapshot);
    await this.follow(snapshot, signal);
    if (!terms || signal.aborted) return LONGEST_STEP_MS;
    const { queued = 0, active = 0 } = snapshot.counts;
    if (queued + active === 0) await this.schedule.takeBackLost(Date.now(), taken);

    const hasMoreToPlan = await this.schedule.plan(terms);
    const soonestMs = terms.policy.recrawlMin;
    const { state, elapsedMs, now } = snapshot;
    const isOpen =
      state === 'running' && elapsedMs < (settings.maxTime ?? Infinity) && opensInMs(settings.window, now) === 0;
    const due = isOpen ? await this.schedule.takeDue(terms, Date.now(), taken) : [];
    await this.revisits.queue(due, taken, soonestMs);
    if (performance.now() >= this.nextSummaryAt) await this.publish(terms);

    if (hasMoreToPlan) return 0;
    const restMs = due.length > 0 ? 0 : soonestMs / 10;
    return Math.min(Math.max(SHORTEST_STEP_MS, restMs), LONGEST_STEP_MS);
  }

  private optionsIn({ options }: Snapshot): { readonly settings: Settings; readonly terms?: ScheduleTerms } {
    const json = JSON.stringify(options);
    if (this.options?.json !== json) {
      const settings = settingsOf(options);
      this.options = { json, settings, terms: scheduleTermsOf(settings) };
    }
    return this.options;
  }

  private async follow({ counts }: Snapshot, signal?: AbortSignal): Promise<void> {
    const json = JSON.stringify(counts);
    if (json === this.followed.counts && performance.now() < this.followed.at + LONGEST_UNFOLLOWED_MS) return;
    await this.schedule.follow(() => this.crawl.inspection.unsettledLeases(), signal);
    if (!signal?.aborted) this.followed = { counts: json, at: performance.now() };
  }

  private async publish(terms: ScheduleTerms): Promise<void> {
    const startedAt = performance.now();
    const summary = this.schedule.summary(terms, Date.now());
    this.nextSummaryAt = startedAt + Math.max(LONGEST_STEP_MS, (performance.now() - startedAt) * SUMMARY_SHARE);
    if (summary) await this.revisits.publish(summary);
  }
}
