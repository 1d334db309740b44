// Why a host's URLs wait.
import { formatDuration } from '../base/index.ts';
import { opensInMs, settingsOf } from '../config/index.ts';
import type { HostState, ProcessStatus, Snapshot } from '../frontier/index.ts';
import { limitReached } from './limits.ts';

type CrawlWait = 'limit' | 'resume' | 'seeds' | 'window' | 'browser';
type HostWait = 'back-off' | 'retry' | 'address' | 'other-crawl' | 'crawl-delay' | 'delay' | 'response' | 'worker';
type Wait = [waitsFor: HostStatus['waitsFor'], detail: string];

export interface HostStatus {
  readonly host: string;
  readonly queued: number;
  readonly waitsFor: CrawlWait | HostWait;
  /** The same in a few words. */
  readonly detail: string;
  /** When its next request may go, if that is ahead. */
  readonly until: string | null;
  readonly gapMs: number;
  readonly responseMs: number | null;
}

/** What keeps every host waiting, whatever its own pace. */
function crawlWaitOf(snapshot: Snapshot): Wait | undefined {
  const { state, options, now } = snapshot;
  const limit = limitReached(snapshot);
  if (limit) return ['limit', `a higher --${limit}`];
  if (state !== 'running') return ['resume', `the crawl, which is ${state}`];
  const sleepMs = opensInMs(settingsOf(options).window, now);
  return sleepMs > 0 ? ['window', `the crawl's window, which opens in ${formatDuration(sleepMs)}`] : undefined;
}

/** For a host that is due and has no turn. */
function workerWaitOf({ isSeeding, counts }: Snapshot, processes: readonly ProcessStatus[]): Wait {
  const workers = processes.filter(({ role }) => role === 'worker');
  if (workers.length === 0) return ['worker', 'a worker, and none is alive'];
  if (isSeeding && !counts.active) return ['seeds', 'the seeds, which are still going in'];
  const lacksRenderer = counts['queued:render'] && !workers.some(({ tabs }) => tabs);
  return lacksRenderer
    ? ['browser', 'a renderer, and none is alive']
    : ['worker', 'due, and waiting for a free worker'];
}

function waitOf(host: HostState, snapshot: Snapshot, processes: readonly ProcessStatus[]): Wait {
  const { trouble, gapMs, crawlDelayMs, responseMs } = host;
  if (trouble) return ['back-off', `backing off after ${trouble.reason} (${trouble.detail})`];
  if (host.retrying >= host.queued && host.turns === 0) {
    return ['retry', `waiting to try again${host.retryReason ? ` after ${host.retryReason}` : ''}`];
  }
  if (host.crowdedAt) return ['address', `--ip-concurrency, among the other hosts at ${host.crowdedAt}`];
  if (host.isYielding && host.turns === 0) return ['other-crawl', 'its pace, which it shares with another crawl'];
  if (host.turns === 0 && host.dueAt < snapshot.now - 500) return workerWaitOf(snapshot, processes);
  if (crawlDelayMs > 0 && crawlDelayMs >= gapMs)
    return ['crawl-delay', `Crawl-delay of ${formatDuration(crawlDelayMs)}`];
  if (gapMs > (responseMs ?? 0)) return ['delay', `--delay of ${formatDuration(gapMs)}`];
  return [
    'response',
    responseMs === null ? 'its first response' : `responses, which take ${formatDuration(responseMs)}`,
  ];
}

export function hostStatus(host: HostState, snapshot: Snapshot, processes: readonly ProcessStatus[]): HostStatus {
  const crawlWait = crawlWaitOf(snapshot);
  const [waitsFor, detail] = crawlWait ?? waitOf(host, snapshot, processes);
  const until = !crawlWait && host.dueAt > snapshot.now ? new Date(host.dueAt).toISOString() : null;
  return {
    host: host.host,
    queued: host.queued,
    waitsFor,
    detail,
    until,
    gapMs: host.gapMs,
    responseMs: host.responseMs,
  };
}
