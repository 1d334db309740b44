import { Notifier, onAbort } from '../../base/index.ts';
import { type CrawlState, consumeQueue, Frontier, openQueue, type WakeUp } from '../../frontier/index.ts';
import { createFetcher } from '../../http/fetch/index.ts';
import { type TurnContext, takeTurn } from '../../pipeline/index.ts';
import { Heartbeat, recover } from '../index.ts';
import { createKit, type Fixtures, type Workplace } from './context.ts';
import { HeldLease } from './held-lease.ts';
import { Storage } from './storage.ts';
import { VisitLog } from './visit-log.ts';

const BEAT_MS = 1000;

/** One worker's time on one crawl under one id. A worker that was taken for dead starts a new shift, with new files. */
class WorkerSession {
  private readonly place: Workplace;
  private readonly attendance: Heartbeat;
  private readonly storage: Storage;
  private readonly tally: VisitLog;
  private readonly fixtures: Fixtures;
  private readonly indexQueue;
  private readonly held = new Map<string, HeldLease>();
  private readonly jobs = new Set<Promise<void>>();
  private readonly bell = new Notifier();
  private readonly closing = new AbortController();
  private kit: { readonly revision: number; readonly kit: Promise<TurnContext> } | undefined;
  private leases = 0;
  private expelled = false;
  private fault: unknown;

  constructor(place: Workplace, attendance: Heartbeat) {
    const { crawl, folder, log } = place;
    this.place = place;
    this.attendance = attendance;
    this.storage = new Storage(folder, attendance.id, attendance.settings, log);
    this.tally = new VisitLog(log);
    this.indexQueue = openQueue<{ file: string }>(crawl.scripts.redis, crawl.name, 'index');
    const [frontier, fetcher] = [new Frontier(crawl.scripts), createFetcher({ dns: attendance.settings.dns })];
    this.fixtures = { frontier, fetcher, store: this.storage.store, onVisit: this.tally.onVisit };
  }

  async run(): Promise<CrawlState> {
    const { crawl, load, signal } = this.place;
    const { redis } = crawl.scripts;
    try {
      await Promise.all([this.currentKit(), this.storage.checkDisk()]);
    } catch (error) {
      await Promise.all([this.fixtures.frontier.close(), this.indexQueue.close(), this.attendance.leave()]);
      throw error;
    }
    const consumer = consumeQueue<WakeUp>(redis, crawl.name, 'turns', load.concurrency, ({ data }) =>
      this.accept(data),
    );
    const forget = (): void => {
      this.kit = undefined;
    };
    // A Redis that restarts may have forgotten its last leases, and give those hosts to others.
    const halt = (): void => this.endTurns();
    redis.on('ready', forget).on('close', halt);
    this.attendance.listen((message) => this.hear(message));
    const unhook = onAbort(signal, () => this.close());
    const watch = setInterval(() => this.dropExpired(), BEAT_MS);
    try {
      while (!this.closing.signal.aborted || this.jobs.size > 0) {
        // Jobs that this worker cannot do are left to the others.
        if (this.closing.signal.aborted || this.storage.trouble) await consumer.pause(true);
        else if (consumer.isPaused()) await consumer.resume();
        await this.beat();
        if (!this.closing.signal.aborted || this.jobs.size > 0) await this.bell.wait(BEAT_MS);
      }
    } finally {
      this.abandon();
      clearInterval(watch);
      unhook();
      redis.off('ready', forget).off('close', halt);
      this.attendance.hangUp();
      await Promise.all([consumer.close(), this.fixtures.fetcher.close()]);
      await Promise.all([this.storage.close(), this.fixtures.frontier.close(), this.indexQueue.close()]);
    }
    if (this.fault) throw this.fault;
    if (!this.expelled) await this.attendance.leave();
    return this.attendance.state;
  }

  private accept(wake: WakeUp): Promise<void> {
    const { gate } = this.place.load;
    const job = gate
      .together(() => this.turn(wake, false))
      .then(async (needsTrial) => void (needsTrial && (await gate.alone(() => this.turn(wake, true)))))
      .catch((error: unknown) => {
        if (!this.closing.signal.aborted) this.fault = error;
        this.close();
      })
      .finally(() => {
        this.jobs.delete(job);
        if (this.closing.signal.aborted && this.jobs.size === 0) this.bell.notify();
      });
    this.jobs.add(job);
    return job;
  }

  /** True if the slot's next URL must be tried with the process to itself. */
  private async turn(wake: WakeUp, alone: boolean): Promise<boolean> {
    const { attendance, closing } = this;
    if (closing.signal.aborted || this.storage.trouble) return false;
    const token = `${attendance.id}.${++this.leases}`;
    const askedAt = performance.now();
    const claim = { token, worker: attendance.id, alone, asleep: attendance.asleep };
    const lease = await this.fixtures.frontier.lease(wake, claim, closing.signal);
    if (lease === 'expelled') this.bell.notify();
    if (typeof lease === 'string') return lease === 'trial';
    const held = new HeldLease(this.place.load, askedAt);
    this.held.set(token, held);
    try {
      if (closing.signal.aborted) held.end();
      if (lease.revision > attendance.revision) await this.renew();
      const done = await takeTurn(lease, held, await this.currentKit());
      this.tally.done += done;
    } finally {
      this.held.delete(token);
      held.release();
    }
    return false;
  }

  private currentKit(): Promise<TurnContext> {
    const { revision, settings } = this.attendance;
    if (this.kit?.revision !== revision) {
      this.kit = { revision, kit: createKit(settings, this.place, this.fixtures) };
    }
    return this.kit.kit;
  }

  private async beat(): Promise<void> {
    const { crawl, folder } = this.place;
    await this.renew();
    if (this.expelled || this.attendance.state === 'deleted') return;
    await this.storage.checkDisk();
    await recover(crawl, this.fixtures.frontier, folder, this.attendance.asleep);
    const wakeUps = this.storage
      .takeGrown()
      .map((file) => ({ name: 'log', data: { file }, opts: { deduplication: { id: file, keepLastIfActive: true } } }));
    if (wakeUps.length > 0 && !this.attendance.settings.noIndex) await this.indexQueue.addBulk(wakeUps).catch(() => {});
  }

  /** Renews every lease in one call, and acts on the news. */
  private async renew(): Promise<void> {
    const { attendance, tally, held } = this;
    this.dropExpired();
    const [askedAt, leases, revision] = [performance.now(), [...held], attendance.revision];
    const about = { turns: held.size, done: tally.done, pagesPerSecond: tally.pagesPerSecond() };
    const tokens = leases.filter(([, each]) => each.isValid()).map(([token]) => token);
    const news = await attendance.beat({ ...about, trouble: this.storage.trouble }, tokens);
    if (news.expelled) {
      if (!this.expelled) this.place.log.warn('This worker was taken for dead. It drops its turns and starts anew.');
      this.expelled = true;
      return this.abandon();
    }
    for (const token of news.lost ?? []) held.get(token)?.lose();
    for (const token of news.recalled ?? []) held.get(token)?.end();
    const halts = news.state !== 'running' || news.timeIsUp || attendance.asleep || this.storage.trouble;
    for (const [, each] of leases) {
      each.renew(askedAt);
      if (halts || news.revision !== revision) each.end();
    }
    if (!attendance.isOn) this.close();
  }

  private hear(message: string): void {
    const [word, token = ''] = message.split(' ');
    if (word === 'recalled') this.held.get(token)?.end();
    else this.bell.notify();
  }

  /** Runs on a timer of its own, since a heartbeat waits for as long as Redis is away. */
  private dropExpired(): void {
    for (const each of this.held.values()) each.isValid();
  }

  private endTurns(): void {
    for (const each of this.held.values()) each.end();
  }

  private close(): void {
    if (this.closing.signal.aborted) return;
    this.closing.abort();
    this.endTurns();
    this.bell.notify();
  }

  private abandon(): void {
    this.close();
    for (const each of this.held.values()) each.lose();
  }
}

export async function runSession(place: Workplace): Promise<CrawlState> {
  const attendance = new Heartbeat(place.crawl, 'worker');
  await attendance.beat();
  place.log.debug({ worker: attendance.id }, `Working on ${place.crawl.name}.`);
  return new WorkerSession(place, attendance).run();
}
