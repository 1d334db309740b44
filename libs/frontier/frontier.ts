import { isIPv4 } from 'node:net';
import type { FailReason } from '../model/index.ts';
import { hostOf, type QueueEntry, siteOf } from '../model/index.ts';
import { decodeEntry, encodeEntry } from './entry.ts';
import { chunksOf, type Links } from './links.ts';
import { openQueue } from './queues.ts';
import type { Scripts } from './scripts.ts';
import type { CrawlState } from './steering.ts';

/** BullMQ's delayed jobs fire late, so a wake-up comes this much early and the worker sleeps the rest. */
const EARLY_MS = 120;

/** A job of the turns queue: this slot of this host is due. */
export interface WakeUp {
  readonly host: string;
  readonly slot: number;
  readonly generation: number;
}

export interface Trouble {
  readonly reason: FailReason;
  readonly detail: string;
}

export interface Lease {
  readonly token: string;
  readonly host: string;
  readonly entries: readonly QueueEntry[];
  /** Redis's clock, in microseconds. */
  readonly leasedAt: number;
  readonly revision: number;
  /** Until the slot's clock allows a request. */
  readonly waitMs: number;
  readonly gapMs: number;
  readonly crawlDelayMs: number;
  /** URLs in a row that failed at their first try. */
  readonly streak: number;
  readonly answered: boolean;
  /** A seed allows this host a private address. */
  readonly opened: boolean;
  /** Where the turn has its seat, if the host's address is known. */
  readonly address?: string;
  /** Other hosts wait for a seat there. */
  readonly crowded: boolean;
  readonly givenUp: Trouble | undefined;
  readonly cookies: Readonly<Record<string, string>>;
}

export type NoLease = 'stale' | 'idle' | 'parked' | 'early' | 'crowded' | 'trial' | 'expelled';

export interface Pace {
  /** What is left of the gap. */
  readonly restMs: number;
  readonly gapMs: number;
  /** How many URLs the next lease should take. */
  readonly batch: number;
  readonly streak: number;
  readonly answered: boolean;
  readonly healthy: boolean;
  /** The turn ended in an incident. */
  readonly troubled: boolean;
  readonly responseMs: number;
}

export interface FailedUrl extends Trouble {
  readonly at: string;
  readonly entry: QueueEntry;
}

/** All that a turn changes. */
export interface Commit {
  readonly returned: readonly QueueEntry[];
  readonly deferred: readonly { readonly entry: QueueEntry; readonly reason: FailReason; readonly waitMs: number }[];
  readonly failed: readonly FailedUrl[];
  readonly counts: Readonly<Record<string, number>>;
  readonly links: Links;
  readonly cookies: Readonly<Record<string, string | null>>;
  readonly pace: Pace;
}

export interface Incident {
  readonly trouble: Trouble;
  readonly ms: number;
  readonly retryAfterMs: number;
  /** The host had answered well in this turn. */
  readonly recovered: boolean;
  readonly answered: boolean;
  readonly retries: number;
  readonly giveUpMs: number;
}

export interface Sweep {
  readonly state: CrawlState;
  readonly leases: number;
  /** Tokens that ended uncommitted, and dead writers. The crawl cannot finish until the folder knows of them. */
  readonly void?: readonly string[];
  readonly dead?: readonly string[];
}

interface Waking {
  readonly wakes?: readonly (readonly [host: string, slot: number, generation: number, delayMs: number])[];
}

interface Leased extends Omit<Lease, 'token' | 'host' | 'entries' | 'leasedAt' | 'givenUp' | 'cookies'> {
  readonly verdict: 'leased';
  readonly entries: string;
  readonly leasedAt: string;
  readonly givenUp?: string;
  readonly cookies?: readonly string[];
}

export const isAddress = (host: string): boolean => host.startsWith('[') || isIPv4(host);

const pairsOf = (flat: readonly string[]): Record<string, string> =>
  Object.fromEntries(flat.flatMap((field, at) => (at % 2 === 0 ? [[field, flat[at + 1] ?? '']] : [])));

/** The verbs that carry a crawl. */
export class Frontier {
  private readonly scripts: Scripts;
  private readonly turns: ReturnType<typeof openQueue<WakeUp>>;

  constructor(scripts: Scripts) {
    this.scripts = scripts;
    this.turns = openQueue(scripts.redis, scripts.crawl.name, 'turns');
  }

  async lease(
    wake: WakeUp,
    claim: { token: string; worker: string; alone: boolean; asleep: boolean },
    signal?: AbortSignal,
  ): Promise<Lease | NoLease> {
    const args = { ...wake, ...claim, site: siteOf(wake.host), isAddress: isAddress(wake.host), earlyMs: EARLY_MS };
    const reply = await this.scripts.run<Leased | ({ verdict: NoLease } & Waking)>('lease', args, signal);
    if (reply.verdict !== 'leased') return (await this.wake(reply)).verdict;
    return {
      ...reply,
      token: claim.token,
      host: wake.host,
      entries: reply.entries.split('\n').map(decodeEntry),
      leasedAt: Number(reply.leasedAt),
      givenUp: reply.givenUp && JSON.parse(reply.givenUp),
      cookies: pairsOf(reply.cookies ?? []),
    };
  }

  /** False if the lease was gone: it had run out, or this very commit had gone through and its reply was lost. */
  async commit({ token, host }: Lease, commit: Commit): Promise<boolean> {
    const { admitted } = commit.links;
    const chunks = chunksOf({ ...commit.links, admitted: admitted.filter(({ again }) => !again) });
    const links = chunks.pop();
    for (const chunk of chunks) await this.wake(await this.scripts.run<Waking>('add', { token, links: chunk }));
    const reply = await this.scripts.run<{ verdict: 'committed' | 'stale' } & Waking>('commit', {
      token,
      site: siteOf(host),
      links,
      bounces: admitted.filter(({ again }) => again).map((entry) => [hostOf(entry.url), encodeEntry(entry)]),
      returned: commit.returned.map(encodeEntry),
      later: commit.deferred.map(({ entry, waitMs }) => [Math.ceil(waitMs), encodeEntry(entry)]),
      failed: commit.failed.map((failure) => [failure.entry.url, JSON.stringify(failure)]),
      counts: commit.counts,
      cookies: commit.cookies,
      pace: { ...commit.pace, waitsFor: commit.deferred.at(-1)?.reason },
    });
    return (await this.wake(reply)).verdict === 'committed';
  }

  /** Tells the whole cluster at once, ahead of the commit. */
  async slow({ token }: Lease, cause: { crawlDelayMs: number } | { incident: Incident }): Promise<void> {
    const incident = 'incident' in cause && { ...cause.incident, trouble: JSON.stringify(cause.incident.trouble) };
    await this.scripts.run('slow', { token, ...cause, incident });
  }

  /** False if the address has no free seat, and the turn must end. */
  async seat({ token }: Lease, address: string): Promise<boolean> {
    return (await this.wake(await this.scripts.run<{ seated: boolean } & Waking>('seat', { token, address }))).seated;
  }

  async sweep(asleep: boolean): Promise<Sweep> {
    for (;;) {
      const reply = await this.wake(await this.scripts.run<Sweep & Waking & { more: boolean }>('sweep', { asleep }));
      if (!reply.more) return reply;
    }
  }

  /** Those of these areas that are in the crawl's scope. */
  async inScope(areas: readonly string[]): Promise<string[]> {
    const found = areas.length > 0 ? await this.scripts.redis.smismember(this.scripts.keys.scope, [...areas]) : [];
    return areas.filter((_, at) => found[at]);
  }

  async isOpened(host: string): Promise<boolean> {
    return (await this.scripts.redis.hexists(this.scripts.keys.host + host, 'opened')) === 1;
  }

  close(): Promise<void> {
    return this.turns.close();
  }

  private async wake<Reply extends Waking>(reply: Reply): Promise<Reply> {
    const jobs = reply.wakes?.map(([host, slot, generation, delayMs]) => ({
      name: 'turn',
      data: { host, slot, generation },
      opts: delayMs > EARLY_MS ? { delay: delayMs - EARLY_MS + 1 } : {},
    }));
    // The host stays in the due set, so a sweep makes up for a job that could not be added.
    if (jobs) await this.turns.addBulk(jobs).catch(() => {});
    return reply;
  }
}
