import { hostname } from 'node:os';
import { opensInMs, type Settings, settingsOf, upgradedOptions } from '../config/index.ts';
import {
  type CrawlState,
  duplicateOf,
  type HeartbeatReply,
  isLive,
  newProcessId,
  type ProcessInfo,
  type RedisClient,
} from '../frontier/index.ts';
import type { CrawlHandle } from './crawl.ts';

export const HEARTBEAT_MS = 1000;

/** Keeps a process listed as alive on a crawl, and holds what the last reply said of the crawl. */
export class Heartbeat {
  readonly id = newProcessId();
  state: CrawlState = 'stopped';
  settings: Settings = settingsOf({});
  revision = -1;
  /** Outside the crawl's window, by Redis's clock. */
  isAsleep = false;
  private readonly crawl: CrawlHandle;
  private readonly role: ProcessInfo['role'];
  private hasJoined = false;
  private listener: RedisClient | undefined;

  constructor(crawl: CrawlHandle, role: ProcessInfo['role']) {
    this.crawl = crawl;
    this.role = role;
  }

  get isCrawlLive(): boolean {
    return isLive(this.state);
  }

  /** Renews the process and these leases. Only a worker can be expelled, as only its id names files. */
  async beat(
    info: Omit<ProcessInfo, 'role' | 'machine' | 'pid'> = {},
    tokens: readonly string[] = [],
  ): Promise<HeartbeatReply> {
    const { role, revision } = this;
    const reply = await this.crawl.processes.heartbeat(this.id, {
      info: { role, machine: hostname(), pid: process.pid, ...info },
      isJoining: !this.hasJoined || role !== 'worker',
      tokens,
      revision,
    });
    this.hasJoined = true;
    if (reply.isExpelled) return reply;
    if (reply.options) this.settings = settingsOf(upgradedOptions(JSON.parse(reply.options)));
    this.state = reply.state;
    this.revision = reply.revision;
    this.isAsleep = opensInMs(this.settings.window, reply.now) > 0;
    return reply;
  }

  /** Hears of changes ahead of the next heartbeat. A message that is lost only costs that wait. */
  listen(hear: (message: string) => void): void {
    const { redis, all } = this.crawl.partitions;
    this.listener = duplicateOf(redis);
    this.listener.on('error', () => {});
    this.listener.on('message', (_, message: string) => hear(message));
    this.listener.subscribe(...all.map(({ keys }) => keys.news)).catch(() => {});
  }

  stopListening(): void {
    this.listener?.disconnect();
  }

  async leave(): Promise<void> {
    this.stopListening();
    await this.crawl.processes.leave(this.id);
  }
}
