import { availableParallelism, hostname } from 'node:os';
import { type StopSignals, sleep, UserError, unlessAborted } from '../../base/index.ts';
import { type BrowserSettings, type MachineSettings, settingsOf, usesBrowser } from '../../config/index.ts';
import { Spills } from '../../frontier/index.ts';
import { noteCommittedLengths, noteEnding } from '../../storage/index.ts';
import { type SkippedAction, skippedActions } from '../actions.ts';
import { readStatus, type Status } from '../status.ts';
import { noteWaiting } from '../waiting-list.ts';
import type { WebhookService } from '../webhook/index.ts';
import { noteAtRest } from '../why/at-rest.ts';
import { type IndexedPages, LocalIndexing, reportIndexing } from './indexing.ts';
import { replaceKeptCrawl } from './keep-running.ts';
import { untilAtRest } from './life.ts';
import { LogUpkeep } from './log-upkeep.ts';
import { Monitor } from './monitor.ts';
import { Recrawling } from './recrawling.ts';
import type { StartRequest } from './request.ts';
import { type Cleanups, cleanUp, type StartedCrawl, startCrawl } from './start.ts';
import { Supervisor } from './supervisor.ts';
import { startWebhook } from './webhook.ts';

/** How long a hard stop spends on putting things in order, if Redis answers at all. */
const HARD_STOP_MS = 1000;
/** How long the children of a crawl that is over get to leave. */
const LEAVING_MS = 5000;

export interface CrawlListener {
  onStart?(started: StartedCrawl): void;
  onProgress?(status: Status): void;
  /** The children have ended, and Redis is still connected. It must not reject. */
  onEnd?(): Promise<void>;
  onIndexing?(pages: IndexedPages): void;
}

export interface CoordinatorOptions extends Omit<StartRequest, 'isExclusive'> {
  /** With these, the workers and the indexer run as children of this process. */
  readonly local?: Pick<MachineSettings, 'workers' | 'concurrency'> & Partial<BrowserSettings>;
  readonly stop: StopSignals;
  /** A stop ends this process alone, and the workers go on with the crawl. */
  readonly keepRunning?: boolean;
  readonly listener: CrawlListener;
}

export interface CrawlEnding {
  readonly started: StartedCrawl;
  /** `stopped` also when it was the wait for the index that was cut short. */
  readonly state: 'finished' | 'stopped' | 'deleted';
  /** Undefined if Redis was away at the end. */
  readonly status: Status | undefined;
  /** The first of the links that were skipped as `action`. Only a finished crawl lists them. */
  readonly actions?: readonly SkippedAction[];
}

/** One core is left to Redis, the monitor and the indexer. */
const spareCores = (): number => Math.max(1, availableParallelism() - 1);

/** What a coordinator sees a crawl through with. */
interface Coordination {
  readonly started: StartedCrawl;
  readonly monitor: Monitor;
  readonly supervisor: Supervisor;
  /** Undefined where the indexers are not this process's, or the crawl has no index. */
  readonly indexing: LocalIndexing | undefined;
  readonly recrawling: Recrawling;
  readonly webhook: WebhookService | undefined;
  /** Fires when this process has let go of the crawl. */
  readonly left: AbortSignal;
}

async function runToEnd(run: CoordinatorOptions, coordination: Coordination): Promise<CrawlEnding> {
  const { started, monitor, supervisor, indexing, recrawling, webhook, left } = coordination;
  const { local, stop, listener, log, data } = run;
  const { crawl, folder } = started;
  if (local && usesBrowser(settingsOf(started.options))) void supervisor.spawn('renderer');
  const finishIndex = async (signal: AbortSignal): Promise<void> => {
    const { fetched = 0 } = (await crawl.inspection.snapshot()).counts;
    const work = indexing ? indexing.finish(signal) : monitor.untilIndexersLeave(signal);
    await reportIndexing(folder, run.opensearch, fetched, work, (pages) => listener.onIndexing?.(pages));
  };
  supervisor.onDeath = (dead) => {
    crawl.processes
      .expel(({ pid, machine }) => pid === dead && machine === hostname(), stop.now.aborted)
      .catch(() => {});
  };
  supervisor.assign({
    redis: started.redisUrl,
    data,
    name: crawl.name,
    logLevel: log.level,
    outlastsCrawl: true,
    concurrency: local?.concurrency ?? 1,
    browser: local?.browser,
    tabs: local?.tabs,
    threads: availableParallelism(),
    opensearch: run.opensearch,
  });
  stop.gently.addEventListener('abort', () => void supervisor.stop());
  await monitor.sweep();
  await noteEnding(folder, null);
  await started.seed(stop.gently);
  const owned = local && folder;
  const keepRunning = run.keepRunning ?? false;
  const state = await untilAtRest({ monitor, owned, finishIndex, stop: stop.gently, keepRunning, left });
  // No lease is out, so a child that does not leave is stuck, and has nothing to lose.
  await unlessAborted(AbortSignal.timeout(LEAVING_MS), supervisor.stop());
  await supervisor.kill();
  await recrawling.finish({ isDeleted: state === 'deleted' });
  await webhook?.end({ sendsRest: state === 'finished' });
  const status = await readStatus(crawl, 0);
  if (state !== 'deleted' && status.state !== 'running') await noteWaiting(crawl, folder);
  if (state === 'finished') {
    await noteCommittedLengths(folder);
    await noteEnding(folder, status.endedBy);
    await new Spills(crawl.partitions, folder).tidy();
  }
  const { fault } = await crawl.inspection.snapshot();
  await monitor.leave();
  if (fault) throw new UserError(fault);
  if (state === 'deleted') return { started, state, status };
  if (state !== 'finished' || stop.gently.aborted) return { started, status, state: 'stopped' };
  const actions = status.reasons.skipped.action ? await skippedActions(folder) : [];
  return { started, status, state, actions };
}

/** Kills the children and hands their leases back, so that the folder is whole and a resume need not wait. */
async function endAtOnce(started: StartedCrawl, monitor: Monitor, supervisor: Supervisor): Promise<CrawlEnding> {
  await supervisor.kill();
  const putInOrder = async (): Promise<Status> => {
    await started.crawl.steering.change({ state: 'stopped', from: ['running', 'paused'] });
    await sleep(20);
    await monitor.sweep();
    await monitor.leave();
    return readStatus(started.crawl, 0);
  };
  const status = await unlessAborted(AbortSignal.timeout(HARD_STOP_MS), putInOrder()).catch(() => undefined);
  return { started, status, state: 'stopped' };
}

/** The note only saves time, so it may fail. */
async function noteCalmEnding({ started, state, status }: CrawlEnding): Promise<void> {
  if (state === 'deleted' || status?.active !== 0) return;
  await noteAtRest(started.folder, { isComplete: state === 'finished' && status.endedBy === 'complete' }).catch(
    () => {},
  );
}

/** Seeds a crawl or joins it, and sees it to its end. Undefined if it was stopped before it had started. */
export async function coordinate(run: CoordinatorOptions): Promise<CrawlEnding | undefined> {
  const { local, stop, listener, log } = run;
  const supervisor = new Supervisor(log);
  const left = new AbortController();
  // The first to be pushed runs last, when a private Redis has ended.
  let calmEnding: CrawlEnding | undefined;
  const cleanups: Cleanups = [() => calmEnding && noteCalmEnding(calmEnding)];
  try {
    const workers = local ? (local.workers ?? Math.min(spareCores(), 8)) : 0;
    for (let count = 0; count < workers; count++) void supervisor.spawn('worker');
    const started = await unlessAborted(stop.now, startCrawl({ ...run, isExclusive: local !== undefined }, cleanups));
    if (!started) return undefined;
    if (run.keepRunning) await replaceKeptCrawl(started.crawl, run.data, log);
    listener.onStart?.(started);
    const hasIndexer = local && !settingsOf(started.options).noIndex;
    const indexing = hasIndexer ? new LocalIndexing(supervisor, started.folder, run.opensearch) : undefined;
    const recrawling = new Recrawling(started.crawl, started.folder, log);
    cleanups.push(() => recrawling.close());
    const upkeep = new LogUpkeep(started.crawl, started.folder, log);
    cleanups.push(() => upkeep.close());
    const monitor = new Monitor(started.crawl, started.folder, (status) => {
      if (status.state === 'running') indexing?.keepUp();
      if (status.recrawl) recrawling.start();
      listener.onProgress?.(status);
    });
    const webhook = await startWebhook(started, run, stop.gently);
    cleanups.push(() => webhook?.end({ sendsRest: false }));
    const coordination = { started, monitor, supervisor, indexing, recrawling, webhook, left: left.signal };
    try {
      const ending = await unlessAborted(
        stop.now,
        Promise.race([runToEnd(run, coordination), supervisor.failed, recrawling.failed]),
      );
      calmEnding = ending ?? undefined;
      if (!ending && run.keepRunning) return { started, status: undefined, state: 'stopped' };
      return ending ?? (await endAtOnce(started, monitor, supervisor));
    } catch (error) {
      await endAtOnce(started, monitor, supervisor);
      if (error instanceof UserError) started.discardIfEmpty();
      throw error;
    }
  } finally {
    await supervisor.kill();
    await listener.onEnd?.();
    await cleanUp(cleanups).finally(() => left.abort());
  }
}
