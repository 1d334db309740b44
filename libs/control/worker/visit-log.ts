import type { Logger } from 'pino';
import type { Visit } from '../../pipeline/index.ts';

const WINDOW_MS = 5000;

/** Counts a worker's visits for its heartbeat, and logs them. */
export class VisitLog {
  /** URLs committed. */
  done = 0;
  private fetched = 0;
  private samples = [{ at: performance.now(), fetched: 0 }];
  private readonly log: Logger;

  constructor(log: Logger) {
    this.log = log;
  }

  readonly onVisit = ({
    entry: { url, kind, revisit },
    outcome = { outcome: 'fetched' },
    response,
    record,
  }: Visit): void => {
    if (outcome.outcome === 'fetched') this.fetched++;
    this.log.debug({ url, status: response?.status, ...outcome }, `${outcome.outcome} ${url}`);
    if (record.linksCut) this.log.warn({ url }, `Only part of the links in ${url} could be read.`);
    const isNotable = (kind === 'seed' || kind === 'sitemap') && !revisit;
    if (!isNotable || (outcome.outcome !== 'failed' && outcome.outcome !== 'skipped')) return;
    if (outcome.reason === 'next-spelling') return;
    const cause = outcome.detail ? `${outcome.reason} (${outcome.detail})` : outcome.reason;
    const verb = outcome.outcome === 'failed' ? 'failed' : 'was skipped';
    this.log.warn({ url, ...outcome }, `The ${kind} ${url} ${verb}: ${cause}.`);
  };

  /** Over the last few seconds. */
  pagesPerSecond(): number {
    const now = { at: performance.now(), fetched: this.fetched };
    this.samples = [...this.samples.filter(({ at }) => at > now.at - WINDOW_MS), now];
    const [first = now] = this.samples;
    return Number((((now.fetched - first.fetched) * 1000) / Math.max(1000, now.at - first.at)).toFixed(1));
  }
}
