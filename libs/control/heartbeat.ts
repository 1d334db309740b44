import { hostname } from 'node:os';
import type { Redis } from 'ioredis';
import { opensInMs, type Settings, settingsOf } from '../config/index.ts';
import { type CrawlState, type HeartbeatReply, newProcessId, type ProcessInfo } from '../frontier/index.ts';
import type { CrawlHandle } from './crawl.ts';

/** A process's place on a crawl's roll, and what its last heartbeat told it. */
export class Heartbeat {
  readonly id = newProcessId();
  state: CrawlState = 'stopped';
  settings: Settings = settingsOf({});
  revision = -1;
  /** Outside the crawl's window, by Redis's clock. */
  asleep = false;
  private readonly crawl: CrawlHandle;
  private readonly role: ProcessInfo['role'];
  private joined = false;
  private listener: Redis | undefined;

  constructor(crawl: CrawlHandle, role: ProcessInfo['role']) {
    this.crawl = crawl;
    this.role = role;
  }

  get isOn(): boolean {
    return this.state === 'running' || this.state === 'paused';
  }

  /** Renews the process and these leases. Only a worker can be expelled, as only its id names files. */
  async beat(
    about: Omit<ProcessInfo, 'role' | 'machine' | 'pid'> = {},
    tokens: readonly string[] = [],
  ): Promise<HeartbeatReply> {
    const { role, revision } = this;
    const news = await this.crawl.processes.beat(this.id, {
      about: { role, machine: hostname(), pid: process.pid, ...about },
      joining: !this.joined || role !== 'worker',
      tokens,
      revision,
    });
    this.joined = true;
    if (news.expelled) return news;
    if (news.options) this.settings = settingsOf(JSON.parse(news.options));
    this.state = news.state;
    this.revision = news.revision;
    this.asleep = opensInMs(this.settings.window, news.now) > 0;
    return news;
  }

  /** Hears of changes ahead of the next heartbeat. A message that is lost only costs that wait. */
  listen(hear: (message: string) => void): void {
    const { redis, keys } = this.crawl.scripts;
    this.listener = redis.duplicate().on('error', () => {});
    this.listener.on('message', (_, message: string) => hear(message));
    this.listener.subscribe(keys.news).catch(() => {});
  }

  /** Ends without a word to Redis, which will take the process for dead. */
  hangUp(): void {
    this.listener?.disconnect();
  }

  async leave(): Promise<void> {
    this.hangUp();
    await this.crawl.processes.leave(this.id);
  }
}
