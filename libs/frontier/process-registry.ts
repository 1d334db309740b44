import { randomBytes } from 'node:crypto';
import { LEASE_MS } from './lease.ts';
import type { Partitions } from './partitions.ts';
import type { CrawlState } from './steering.ts';

/** What a process says of itself. */
export interface ProcessInfo {
  readonly role: 'coordinator' | 'worker' | 'indexer';
  readonly machine: string;
  readonly pid: number;
  readonly turns?: number;
  /** Set for a renderer, which is a worker with a browser. */
  readonly tabs?: number | undefined;
  /** URLs that it has committed. */
  readonly done?: number;
  readonly pagesPerSecond?: number;
  /** What keeps it from working. */
  readonly trouble?: string | undefined;
}

export interface ProcessStatus extends ProcessInfo {
  readonly id: string;
  readonly lastBeatAt: string;
}

interface HeartbeatRequest {
  readonly info: ProcessInfo;
  /** Without it, a process that is not listed is told that it was expelled. */
  readonly isJoining: boolean;
  readonly tokens: readonly string[];
  /** Of the options that the process has. */
  readonly revision: number;
}

export type HeartbeatReply =
  | { readonly isExpelled: true }
  | {
      readonly isExpelled?: undefined;
      readonly state: CrawlState;
      readonly isTimeUp: boolean;
      readonly now: number;
      readonly revision: number;
      /** As JSON, when they are newer than the asker's revision. */
      readonly options?: string;
      readonly lost?: readonly string[];
      /** Turns that must end, as their host was slowed. */
      readonly recalled?: readonly string[];
    };

/** Sorts by time. It names the process's files and starts its lease tokens. */
export const newProcessId = (): string =>
  `${new Date().toISOString().replace(/\D/g, '').slice(0, 14)}-${randomBytes(4).toString('hex')}`;

/** The processes that serve a crawl. */
export class ProcessRegistry {
  private readonly partitions: Partitions;

  constructor(partitions: Partitions) {
    this.partitions = partitions;
  }

  /** Renews a process and its leases. */
  heartbeat(process: string, { info, ...rest }: HeartbeatRequest): Promise<HeartbeatReply> {
    return this.partitions.home.run('heartbeat', { process, info: JSON.stringify(info), ...rest });
  }

  async leave(process: string): Promise<void> {
    await this.partitions.home.run('tidy', { left: process });
  }

  /** For processes known to be dead. `isBlameless` says that no page can have caused it. */
  async expel(which: (process: ProcessStatus) => boolean, isBlameless: boolean): Promise<number> {
    const expelled = (await this.all()).filter(which).map(({ id }) => id);
    await this.partitions.home.run('tidy', { expelled, isBlameless });
    return expelled.length;
  }

  /** Says that the folder lists these void tokens, and that these writers' files are mended. */
  async settle(listed: readonly string[], mended: readonly string[]): Promise<void> {
    await this.partitions.home.run('tidy', { listed, mended });
  }

  async alive(): Promise<ProcessStatus[]> {
    const [now, all] = await Promise.all([this.partitions.home.now(), this.all()]);
    return all.filter(({ lastBeatAt }) => Date.parse(lastBeatAt) + LEASE_MS > now);
  }

  private async all(): Promise<ProcessStatus[]> {
    const { redis, keys } = this.partitions.home;
    const [deadlines, infos] = await Promise.all([
      redis.zrange(keys.alive, 0, '-1', 'WITHSCORES'),
      redis.hgetall(keys.processes),
    ]);
    return deadlines.flatMap((id, at) => {
      const info = at % 2 === 0 && infos[id];
      if (!info) return [];
      return { id, ...JSON.parse(info), lastBeatAt: new Date(Number(deadlines[at + 1]) - LEASE_MS).toISOString() };
    });
  }
}
