import { Notifier, onAbort } from '../../base/index.ts';
import type { Settings } from '../../config/index.ts';
import {
  type CrawlState,
  consumeQueue,
  Frontier,
  type NoLease,
  openQueue,
  RobotsStore,
  type WakeUp,
} from '../../frontier/index.ts';
import { createFetcher, type Fetcher } from '../../http/fetch/index.ts';
import {
  baselineExtension,
  type CrawlSetup,
  createTurnContext,
  type TurnContext,
  takeTurn,
} from '../../pipeline/index.ts';
import { HEARTBEAT_MS, Heartbeat } from '../heartbeat.ts';
import { recover } from '../recover.ts';
import type { ServedCrawl } from '../serve.ts';
import { HeldLease } from './held-lease.ts';
import type { Load } from './load.ts';
import { Storage } from './storage.ts';
import { VisitLog } from './visit-log.ts';

/** Loads what a crawl's options name. A UserError from it refuses the crawl. */
export type SetUpCrawl = (settings: Settings, served: ServedCrawl) => Promise<CrawlSetup>;

interface SessionOptions extends ServedCrawl {
  readonly load: Load;
  readonly setUp: SetUpCrawl;
  /** Ends the session gently. */
  readonly signal: AbortSignal;
}

/** One worker's time on one crawl under one id. A worker that was taken for dead starts a new session, with new files. */
class WorkerSession {
  private readonly options: SessionOptions;
  private readonly heartbeat: Heartbeat;
  private readonly frontier: Frontier;
  private readonly fetcher: Fetcher;
  private readonly storage: Storage;
  private readonly visits: VisitLog;
  private readonly indexQueue;
  private readonly held = new Map<string, HeldLease>();
  private readonly jobs = new Set<Promise<void>>();
  /** Brings the next heartbeat forward. */
  private readonly news = new Notifier();
  private readonly closing = new AbortController();
  private cached: { readonly revision: number; readonly context: Promise<TurnContext> } | undefined;
  private leaseCount = 0;
  private isExpelled = false;
  private fault: unknown;

  constructor(options: SessionOptions, heartbeat: Heartbeat) {
    const { crawl, folder, log } = options;
    this.options = options;
    this.heartbeat = heartbeat;
    this.frontier = new Frontier(crawl.scripts);
    this.fetcher = createFetcher({ dns: heartbeat.settings.dns });
    this.storage = new Storage(folder, heartbeat.id, heartbeat.settings, log);
    this.visits = new VisitLog(log);
    this.indexQueue = openQueue<{ file: string }>(crawl.scripts.redis, crawl.name, 'index');
  }

  async run(): Promise<CrawlState> {
    try {
      await Promise.all([this.currentContext(), this.storage.checkDisk()]);
    } catch (error) {
      await Promise.all([this.frontier.close(), this.indexQueue.close(), this.heartbeat.leave()]);
      throw error;
    }
    await this.serve();
    if (this.fault) throw this.fault;
    if (!this.isExpelled) await this.heartbeat.leave();
    return this.heartbeat.state;
  }

  private get isClosing(): boolean {
    return this.closing.signal.aborted;
  }

  private get isDone(): boolean {
    return this.isClosing && this.jobs.size === 0;
  }

  private async serve(): Promise<void> {
    const { crawl, load, signal } = this.options;
    const { redis } = crawl.scripts;
    const consumer = consumeQueue<WakeUp>(redis, crawl.name, 'turns', load.concurrency, (job) => this.accept(job.data));
    // A Redis that restarts may have forgotten its last commits and leases, and give those hosts to others.
    const dropCaches = (): void => {
      this.cached = undefined;
    };
    const endTurns = (): void => this.endTurns();
    redis.on('ready', dropCaches).on('close', endTurns);
    this.heartbeat.listen((message) => this.hear(message));
    const unhook = onAbort(signal, () => this.close());
    const expiryTimer = setInterval(() => this.dropExpired(), HEARTBEAT_MS);
    try {
      while (!this.isDone) {
        // Jobs that this worker cannot do are left to the others.
        if (this.isClosing || this.storage.trouble) await consumer.pause(true);
        else if (consumer.isPaused()) await consumer.resume();
        await this.beat();
        if (!this.isDone) await this.news.wait(HEARTBEAT_MS);
      }
    } finally {
      this.abandon();
      clearInterval(expiryTimer);
      unhook();
      redis.off('ready', dropCaches).off('close', endTurns);
      this.heartbeat.stopListening();
      await Promise.all([consumer.close(), this.fetcher.close()]);
      await Promise.all([this.storage.close(), this.frontier.close(), this.indexQueue.close()]);
    }
  }

  private accept(wakeUp: WakeUp): Promise<void> {
    const job = this.serveSlot(wakeUp)
      .catch((error: unknown) => {
        if (!this.isClosing) this.fault = error;
        this.close();
      })
      .finally(() => {
        this.jobs.delete(job);
        if (this.isDone) this.news.notify();
      });
    this.jobs.add(job);
    return job;
  }

  private async serveSlot(wakeUp: WakeUp): Promise<void> {
    const { gate } = this.options.load;
    const verdict = await gate.together(() => this.leaseAndVisit(wakeUp, false));
    if (verdict === 'suspect') await gate.alone(() => this.leaseAndVisit(wakeUp, true));
    if (verdict === 'expelled') this.news.notify();
  }

  /** Takes one turn, or says why there was no lease. */
  private async leaseAndVisit(wakeUp: WakeUp, isAlone: boolean): Promise<NoLease | undefined> {
    const { heartbeat } = this;
    if (this.isClosing || this.storage.trouble) return undefined;
    const token = `${heartbeat.id}.${++this.leaseCount}`;
    const askedAt = performance.now();
    const request = { token, worker: heartbeat.id, isAlone, isAsleep: heartbeat.isAsleep };
    const lease = await this.frontier.lease(wakeUp, request, this.closing.signal);
    if (typeof lease === 'string') return lease;
    const held = new HeldLease(this.options.load, askedAt);
    this.held.set(token, held);
    try {
      if (this.isClosing) held.end();
      if (lease.revision > heartbeat.revision) await this.renew();
      const committed = await takeTurn(lease, held, await this.currentContext());
      this.visits.done += committed;
    } finally {
      this.held.delete(token);
      held.release();
    }
    return undefined;
  }

  private currentContext(): Promise<TurnContext> {
    const { revision, settings } = this.heartbeat;
    if (this.cached?.revision !== revision) this.cached = { revision, context: this.createContext(settings) };
    return this.cached.context;
  }

  private async createContext(settings: Settings): Promise<TurnContext> {
    const { crawl, folder, setUp } = this.options;
    const { frontier, fetcher, storage, visits } = this;
    const setup = await setUp(settings, this.options);
    const extensions = settings.baseline ? [...setup.extensions, baselineExtension(folder)] : setup.extensions;
    const services = {
      frontier,
      fetcher,
      spoolPlace: storage.spoolPlace,
      store: storage.store,
      onVisit: visits.onVisit,
    };
    return createTurnContext({ ...setup, extensions }, services, new RobotsStore(crawl.scripts));
  }

  private async beat(): Promise<void> {
    const { crawl, folder } = this.options;
    await this.renew();
    if (this.isExpelled || this.heartbeat.state === 'deleted') return;
    await this.storage.checkDisk();
    await recover(crawl, this.frontier, folder, this.heartbeat.isAsleep);
    await this.wakeIndexer();
  }

  private async wakeIndexer(): Promise<void> {
    const jobs = this.storage
      .takeGrown()
      .map((file) => ({ name: 'log', data: { file }, opts: { deduplication: { id: file, keepLastIfActive: true } } }));
    if (jobs.length > 0 && !this.heartbeat.settings.noIndex) await this.indexQueue.addBulk(jobs).catch(() => {});
  }

  /** Renews every lease in one call, and acts on the reply. */
  private async renew(): Promise<void> {
    const { heartbeat, visits, held, storage } = this;
    const askedAt = performance.now();
    const { revision } = heartbeat;
    const renewed = [...held].filter(([, lease]) => lease.isValid());
    const info = { turns: held.size, done: visits.done, pagesPerSecond: visits.pagesPerSecond() };
    const tokens = renewed.map(([token]) => token);
    const reply = await heartbeat.beat({ ...info, trouble: storage.trouble }, tokens);
    if (reply.isExpelled) {
      if (!this.isExpelled) this.options.log.warn('This worker was taken for dead. It drops its work and starts anew.');
      this.isExpelled = true;
      return this.abandon();
    }
    for (const token of reply.lost ?? []) held.get(token)?.lose();
    for (const token of reply.recalled ?? []) held.get(token)?.end();
    const isHalted = reply.state !== 'running' || reply.isTimeUp || heartbeat.isAsleep || storage.trouble;
    for (const [, lease] of renewed) {
      lease.renew(askedAt);
      if (isHalted || reply.revision !== revision) lease.end();
    }
    if (!heartbeat.isCrawlLive) this.close();
  }

  private hear(message: string): void {
    const [word, token = ''] = message.split(' ');
    if (word === 'recalled') this.held.get(token)?.end();
    else this.news.notify();
  }

  /** Runs on a timer of its own, since a heartbeat waits for as long as Redis is away. */
  private dropExpired(): void {
    for (const lease of this.held.values()) if (!lease.isValid()) lease.lose();
  }

  private endTurns(): void {
    for (const lease of this.held.values()) lease.end();
  }

  private close(): void {
    if (this.isClosing) return;
    this.closing.abort();
    this.endTurns();
    this.news.notify();
  }

  private abandon(): void {
    this.close();
    for (const lease of this.held.values()) lease.lose();
  }
}

/** Returns the crawl's state as the worker last saw it. */
export async function runSession(options: SessionOptions): Promise<CrawlState> {
  const heartbeat = new Heartbeat(options.crawl, 'worker');
  await heartbeat.beat();
  options.log.debug({ worker: heartbeat.id }, `Working on ${options.crawl.name}.`);
  return new WorkerSession(options, heartbeat).run();
}
