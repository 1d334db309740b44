import { randomBytes } from 'node:crypto';
import { LEASE_MS } from './lease.ts';
import { groupBy, type Partitions } from './partitions.ts';
import type { Scripts } from './scripts.ts';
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

/** What a heartbeat learns of the process's leases. */
interface Renewal {
  readonly lost?: readonly string[];
  /** Turns that must end, as their host was slowed. */
  readonly recalled?: readonly string[];
  /** Those in partitions that did not answer in time. */
  readonly unrenewed?: readonly string[];
}

export type HeartbeatReply =
  | { readonly isExpelled: true }
  | (Renewal & {
      readonly isExpelled?: undefined;
      readonly state: CrawlState;
      readonly isTimeUp: boolean;
      readonly now: number;
      readonly revision: number;
      /** As JSON, when they are newer than the asker's revision. */
      readonly options?: string;
    });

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
  async heartbeat(process: string, { info, tokens, ...rest }: HeartbeatRequest): Promise<HeartbeatReply> {
    const { partitions } = this;
    const held = groupBy(tokens, (token) => partitions.ofToken(token));
    const args = { process, info: JSON.stringify(info), tokens: held.get(partitions.home) ?? [], ...rest };
    held.delete(partitions.home);
    const [reply, ...others] = await Promise.all([
      partitions.home.run<HeartbeatReply>('heartbeat', args),
      ...[...held].map(([scripts, own]) => this.renew(scripts, own)),
    ]);
    if (reply.isExpelled) return reply;
    const allOf = (list: keyof Renewal): string[] => [reply, ...others].flatMap((each) => each[list] ?? []);
    return { ...reply, lost: allOf('lost'), recalled: allOf('recalled'), unrenewed: allOf('unrenewed') };
  }

  private async renew(scripts: Scripts, tokens: readonly string[]): Promise<Renewal> {
    const renew = (): Promise<Renewal> => scripts.run('renew', { tokens });
    return (await this.partitions.unlessStalled(`renew ${scripts.partition}`, renew)) ?? { unrenewed: tokens };
  }

  async leave(process: string): Promise<void> {
    await this.partitions.home.run('tidy', { left: process });
  }

  /** For processes known to be dead. `isBlameless` says that no page can have caused it. */
  async expel(which: (process: ProcessStatus) => boolean, isBlameless: boolean): Promise<number> {
    const expelled = (await this.all()).filter(which).map(({ id }) => id);
    const { home, others } = this.partitions;
    // Home comes last, since its word reaches the others with blame.
    await Promise.all(others.map((scripts) => scripts.run('tidy', { expelled, isBlameless })));
    await home.run('tidy', { expelled, isBlameless });
    return expelled.length;
  }

  /** Says that the folder lists these void tokens, and that these writers' files are mended. */
  async settle(listed: readonly string[], mended: readonly string[]): Promise<void> {
    const { partitions } = this;
    const tokens = groupBy(listed, (token) => partitions.ofToken(token));
    const others = [...tokens].filter(([scripts]) => scripts !== partitions.home);
    await Promise.all(others.map(([scripts, own]) => scripts.run('tidy', { listed: own })));
    const atHome = tokens.get(partitions.home);
    // This ends the mender's claim, which only home's own lists come with.
    if (atHome || mended.length > 0) await partitions.home.run('tidy', { listed: atHome, mended });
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
