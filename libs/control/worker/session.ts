import pLimit from 'p-limit';
import { Notifier, onAbort } from '../../base/index.ts';
import type { Settings } from '../../config/index.ts';
import {
  type CrawlState,
  Frontier,
  type NoLease,
  openQueue,
  Replacements,
  RobotsStore,
  Spills,
  TrapStore,
  type WakeUp,
  watchServers,
} from '../../frontier/index.ts';
import { createFetcher, type Fetcher } from '../../http/fetch/index.ts';
import {
  baselineExtension,
  type CrawlSetup,
  createTurnContext,
  revisitExtension,
  type TurnContext,
  takeTurn,
  withTrapLearning,
} from '../../pipeline/index.ts';
import { bandRule } from '../../scope/index.ts';
import { sparingWarner } from '../crawl.ts';
import { HEARTBEAT_MS, Heartbeat } from '../heartbeat.ts';
import { recover } from '../recover.ts';
import type { ServedCrawl, Service } from '../serve.ts';
import { Consumers } from './consumers.ts';
import { HeldLease } from './held-lease.ts';
import { LeaseKeeper } from './lease-keeper.ts';
import type { Load } from './load.ts';
import { Stay } from './stay.ts';
import { Storage } from './storage.ts';
import { VisitLog } from './visit-log.ts';

/** Loads what a crawl's options name. A UserError from it refuses the crawl. */
export type SetUpCrawl = (settings: Settings, served: ServedCrawl) => Promise<CrawlSetup>;

interface SessionOptions extends ServedCrawl {
  readonly load: Load;
  readonly setUp: SetUpCrawl;
  /** Set in a renderer, which also takes the turns that need a browser. */
  readonly tabs?: number | undefined;
  /** Ends the session gently. */
  readonly signal: AbortSignal;
  readonly onProgress: Service['onProgress'];
}

/** One worker's time on one crawl under one id. A worker that was taken for dead starts a new session, with new files. */
class WorkerSession {
  private readonly options: SessionOptions;
  private readonly heartbeat: Heartbeat;
  private readonly frontier: Frontier;
  private readonly spills: Spills;
  private readonly fetcher: Fetcher;
  private readonly storage: Storage;
  private readonly visits: VisitLog;
  private readonly indexQueue;
  private readonly leases: LeaseKeeper;
  private readonly stays = new Set<Promise<void>>();
  /** Brings the next round of upkeep forward. */
  private readonly upkeepNow = new Notifier();
  private readonly closing = new AbortController();
  private cached: { readonly madeFor: string; readonly context: Promise<TurnContext> } | undefined;
  private leaseCount = 0;
  private fault: unknown;

  constructor(options: SessionOptions, heartbeat: Heartbeat) {
    const { crawl, folder, log } = options;
    this.options = options;
    this.heartbeat = heartbeat;
    this.frontier = new Frontier(crawl.partitions);
    this.spills = new Spills(crawl.partitions, folder);
    this.fetcher = createFetcher({ dns: heartbeat.settings.dns });
    this.storage = new Storage(folder, heartbeat.id, heartbeat.settings, log);
    this.visits = new VisitLog(log);
    this.indexQueue = openQueue<{ file: string }>(crawl.partitions.home, 'index');
    this.leases = new LeaseKeeper(heartbeat, {
      info: () => ({
        tabs: options.tabs,
        done: this.visits.done,
        pagesPerSecond: this.visits.pagesPerSecond(),
        trouble: this.storage.trouble ?? this.spills.trouble,
      }),
      isAtHome: (token) => crawl.partitions.ofToken(token) === crawl.partitions.home,
      onExpelled: () => {
        log.warn('This worker was taken for dead. It drops its work and starts anew.');
        this.close();
      },
      onBeat: async () => {
        if (heartbeat.state === 'running') await this.frontier.announce();
        else if (!heartbeat.isCrawlLive) this.close();
      },
    });
  }

  async run(): Promise<CrawlState> {
    const beating = this.leases.run().catch((error: unknown) => this.fail(error));
    try {
      await Promise.all([this.currentContext(), this.storage.checkDisk()]);
      this.options.onProgress?.('set-up');
      await this.serve();
    } catch (error) {
      this.fault ??= error;
    }
    await Promise.all([this.fetcher.close(), this.storage.close()]);
    this.leases.stop();
    await Promise.all([beating, this.frontier.close(), this.indexQueue.close()]);
    await this.leave();
    if (this.fault) throw this.fault;
    return this.heartbeat.state;
  }

  private async leave(): Promise<void> {
    const { heartbeat } = this;
    heartbeat.stopListening();
    if (this.leases.isExpelled) return;
    if (!this.fault) return heartbeat.leave();
    // Its leases are taken back at once, and their URLs are not to blame.
    await this.options.crawl.processes.expel(({ id }) => id === heartbeat.id, true).catch(() => {});
  }

  private get isClosing(): boolean {
    return this.closing.signal.aborted;
  }

  private get isDone(): boolean {
    return this.isClosing && this.stays.size === 0;
  }

  private async serve(): Promise<void> {
    const { crawl, load, signal } = this.options;
    const { redis } = crawl.partitions;
    load.sessions++;
    const turns = new Consumers(crawl.partitions, 'turns', load.shareFor(0), (wakeUp) => this.accept(wakeUp));
    const consumers = [turns, ...this.consumeRenders()];
    // A Redis that restarts may have forgotten its last commits and leases, and give those hosts to others.
    const dropCaches = (): void => {
      this.cached = undefined;
    };
    const onLost = (): void => {
      dropCaches();
      this.leases.endAll();
    };
    const unwatch = watchServers(redis, { onLost, onBack: dropCaches });
    this.heartbeat.listen((message) => this.hear(message));
    const unhook = onAbort(signal, () => this.close());
    const spilling = this.spills
      .run(() => bandRule(this.heartbeat.settings), this.closing.signal)
      .catch((error: unknown) => this.fail(error));
    try {
      while (!this.isDone) {
        // Jobs that this worker cannot do are left to the others.
        for (const each of consumers) await each.setPaused(this.isClosing || Boolean(this.storage.trouble));
        turns.setConcurrency(load.shareFor(this.leases.size));
        if (!this.leases.isExpelled && this.heartbeat.state !== 'deleted') await this.upkeep();
        if (!this.isDone) await this.upkeepNow.wait(HEARTBEAT_MS);
      }
    } finally {
      this.close();
      this.leases.loseAll();
      load.sessions--;
      unhook();
      unwatch();
      await Promise.all([spilling, ...consumers.map((each) => each.close())]);
    }
  }

  /** A renderer holds two turns a tab, as a turn spends much of its time waiting for its host. */
  private consumeRenders(): Consumers[] {
    const { crawl, tabs } = this.options;
    if (!tabs) return [];
    const limit = pLimit(2 * tabs);
    return [new Consumers(crawl.partitions, 'renders', 2 * tabs, (wakeUp) => limit(() => this.accept(wakeUp)))];
  }

  /** Resolves when the stay is over, or is kept. A job is only a wake-up, and a lease needs none. */
  private accept(wakeUp: WakeUp): Promise<void> {
    return new Promise((endJob) => {
      const stay = this.serveSlot(wakeUp, endJob)
        .catch((error: unknown) => this.fail(error))
        .finally(() => {
          this.stays.delete(stay);
          if (this.isDone) this.upkeepNow.notify();
          endJob();
        });
      this.stays.add(stay);
    });
  }

  private fail(error: unknown): void {
    if (!this.isClosing) this.fault = error;
    this.close();
  }

  private async serveSlot(wakeUp: WakeUp, endJob: () => void): Promise<void> {
    const { load } = this.options;
    const { gate } = load;
    const verdict = await gate.together((place) => {
      // Turns that need a browser are bounded by their jobs, so they keep those.
      const stay = wakeUp.lane ? undefined : new Stay(load, place, endJob);
      return this.leaseAndVisit(wakeUp, false, stay).finally(() => stay?.end());
    });
    if (verdict === 'must-be-alone') await gate.alone(() => this.leaseAndVisit(wakeUp, true));
    if (verdict === 'expelled') this.leases.beatSoon();
  }

  /** Takes the stay's turns, or says why there was no lease. */
  private async leaseAndVisit(wakeUp: WakeUp, isAlone: boolean, stay?: Stay): Promise<NoLease | undefined> {
    const { heartbeat } = this;
    if (this.isClosing || this.storage.trouble) return undefined;
    const token = `${heartbeat.id}.${++this.leaseCount}`;
    const askedAt = performance.now();
    const request = { token, worker: heartbeat.id, isAlone, isAsleep: heartbeat.isAsleep };
    const lease = await this.frontier.lease(wakeUp, request, this.closing.signal);
    if (lease === 'spilled' && (await this.spills.load(wakeUp))) return this.leaseAndVisit(wakeUp, isAlone, stay);
    if (typeof lease === 'string') return lease;
    const held = new HeldLease(this.options.load, askedAt, stay);
    const keeping = this.leases.keep(lease.token, held, async () => {
      if (this.isClosing) held.end();
      if (lease.revision > heartbeat.revision) await this.leases.renew();
      const committed = await takeTurn(lease, held, await this.currentContext());
      this.visits.done += committed;
      if (committed > 0) this.options.onProgress?.('committed');
    });
    await keeping.finally(() => this.frontier.release(lease));
    return held.next && this.leaseAndVisit({ ...held.next, maxWaitMs: this.options.load.turnMs }, false, stay);
  }

  private currentContext(): Promise<TurnContext> {
    const { revision, settings } = this.heartbeat;
    const madeFor = `${revision} ${this.options.crawl.partitions.servers}`;
    if (this.cached?.madeFor !== madeFor) this.cached = { madeFor, context: this.createContext(settings) };
    return this.cached.context;
  }

  private async createContext(settings: Settings): Promise<TurnContext> {
    const { crawl, folder, setUp, log } = this.options;
    const { frontier, fetcher, storage, visits } = this;
    const setup = await setUp(settings, this.options);
    const ofBaseline = settings.baseline ? [baselineExtension(folder)] : [];
    const ofRevisits = revisitExtension(folder, new Replacements(crawl.partitions));
    const extensions = [...setup.extensions, ofRevisits, ...ofBaseline];
    const services = {
      frontier,
      fetcher,
      spoolPlace: storage.spoolPlace,
      store: storage.store,
      onVisit: visits.onVisit,
      warn: sparingWarner(log),
    };
    const traps = new TrapStore(crawl.partitions);
    const learning = withTrapLearning(extensions, settings, (host) => (marks) => traps.hasMarks(host, marks));
    return createTurnContext({ ...setup, extensions: learning }, services, new RobotsStore(crawl.partitions));
  }

  private async upkeep(): Promise<void> {
    const { crawl, folder } = this.options;
    if (this.options.tabs) await this.frontier.announceRenderer();
    await this.storage.checkDisk();
    await recover(crawl, this.frontier, folder, this.heartbeat);
    await this.wakeIndexer();
  }

  private async wakeIndexer(): Promise<void> {
    const jobs = this.storage
      .takeGrown()
      .map((file) => ({ name: 'log', data: { file }, opts: { deduplication: { id: file, keepLastIfActive: true } } }));
    if (jobs.length === 0 || this.heartbeat.settings.noIndex) return;
    await this.indexQueue.addBulk(jobs).catch(this.options.crawl.partitions.home.reportQueueError);
  }

  private hear(message: string): void {
    const [word, token = ''] = message.split(' ');
    if (word === 'recalled') this.leases.end(token);
    else {
      this.leases.beatSoon();
      this.upkeepNow.notify();
    }
  }

  private close(): void {
    if (this.isClosing) return;
    this.closing.abort();
    this.leases.endAll();
    this.upkeepNow.notify();
  }
}

/** Returns the crawl's state as the worker last saw it. */
export async function runSession(options: SessionOptions): Promise<CrawlState> {
  const heartbeat = new Heartbeat(options.crawl, 'worker');
  await heartbeat.beat();
  options.log.debug({ worker: heartbeat.id }, `Working on ${options.crawl.name}.`);
  return new WorkerSession(options, heartbeat).run();
}
