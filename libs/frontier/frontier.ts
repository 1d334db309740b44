import { isIPv4 } from 'node:net';
import { hostOf, requestName, siteOf } from '../model/index.ts';
import { decodeEntry, encodeEntry, encodeFailure } from './entry.ts';
import { type Commit, LEASE_MS, type Lease, type LeaseRequest, type NoLease, type WakeUp } from './lease.ts';
import { chunksOf } from './links.ts';
import { EARLY_MS, type Incident } from './pace.ts';
import type { Partitions } from './partitions.ts';
import { openQueue } from './queues.ts';
import type { Scripts } from './scripts.ts';
import { type ClaimRefusal, type ClaimTerms, type HostClaim, SharedPace } from './shared-pace.ts';
import type { CrawlState } from './steering.ts';
import { decodeEvidence, encodeLessons } from './traps.ts';

export interface Sweep {
  readonly state: CrawlState;
  readonly leases: number;
  /** Tokens that ended uncommitted, and dead writers. The crawl cannot finish until the folder knows of them. */
  readonly void?: readonly string[];
  readonly dead?: readonly string[];
}

/** A script cannot add a job, so it names those that its caller must add. */
interface Waking {
  readonly wakeUps?: readonly (WakeUp & { readonly delayMs: number })[];
}

interface Leased
  extends Omit<Lease, 'token' | 'host' | 'slot' | 'entries' | 'leasedAt' | 'givenUp' | 'traps' | 'cookies'> {
  readonly verdict: 'leased';
  readonly entries: string;
  readonly leasedAt: string;
  readonly givenUp?: string;
  readonly traps?: readonly string[];
  readonly cookies?: readonly string[];
}

export const isAddress = (host: string): boolean => host.startsWith('[') || isIPv4(host);

const pairsOf = (flat: readonly string[]): Record<string, string> =>
  Object.fromEntries(flat.flatMap((field, at) => (at % 2 === 0 ? [[field, flat[at + 1] ?? '']] : [])));

/** What a worker asks of the frontier. */
export class Frontier {
  private readonly sharedPace: SharedPace;
  private readonly scripts: Scripts;
  private readonly turns: ReturnType<typeof openQueue<WakeUp>>;
  private renders: ReturnType<typeof openQueue<WakeUp>> | undefined;

  constructor(partitions: Partitions) {
    const scripts = partitions.home;
    this.scripts = scripts;
    this.turns = openQueue(scripts, 'turns');
    this.sharedPace = new SharedPace(partitions);
  }

  async lease(wakeUp: WakeUp, request: LeaseRequest, signal?: AbortSignal): Promise<Lease | NoLease> {
    await this.sharedPace.announceIfDue();
    const { host } = wakeUp;
    const args = { ...wakeUp, ...request, site: siteOf(host), isAddress: isAddress(host) };
    const reply = await this.scripts.run<Leased | ({ verdict: NoLease } & Waking)>('lease', args, signal);
    if (reply.verdict !== 'leased') return (await this.wake(reply)).verdict;
    return {
      ...reply,
      token: request.token,
      lane: wakeUp.lane,
      host,
      slot: wakeUp.slot,
      entries: reply.entries.split('\n').map(decodeEntry),
      leasedAt: Number(reply.leasedAt),
      givenUp: reply.givenUp && JSON.parse(reply.givenUp),
      traps: decodeEvidence(pairsOf(reply.traps ?? [])),
      cookies: pairsOf(reply.cookies ?? []),
    };
  }

  /** False if the lease was gone: it had run out, or this very commit had gone through and its reply was lost. */
  async commit({ token, host }: Lease, commit: Commit): Promise<boolean> {
    const { admitted } = commit.links;
    const chunks = chunksOf({ ...commit.links, admitted: admitted.filter(({ isRefetch }) => !isRefetch) });
    const links = chunks.pop();
    for (const chunk of chunks) await this.wake(await this.scripts.run<Waking>('add', { token, links: chunk }));
    const reply = await this.scripts.run<{ verdict: 'committed' | 'stale' } & Waking>('commit', {
      token,
      site: siteOf(host),
      links,
      refetched: admitted
        .filter(({ isRefetch }) => isRefetch)
        .map((entry) => ({ host: hostOf(entry.url), entry: encodeEntry(entry) })),
      returned: commit.returned.map(encodeEntry),
      postponed: commit.postponed.map(encodeEntry),
      traps: encodeLessons(commit.traps),
      deferred: commit.deferred.map(({ entry, waitMs, reason }) => ({
        entry: encodeEntry(entry),
        waitMs: Math.ceil(waitMs),
        reason,
      })),
      failed: commit.failed.map((failure) => ({ name: requestName(failure.entry), failure: encodeFailure(failure) })),
      dropped: commit.dropped ?? [],
      counts: commit.counts,
      cookies: commit.cookies,
      pace: commit.pace,
    });
    return (await this.wake(reply)).verdict === 'committed';
  }

  /** Tells the whole cluster at once, ahead of the commit. */
  async slow(lease: Lease, cause: { crawlDelayMs: number } | { incident: Incident }): Promise<void> {
    const incident = 'incident' in cause && { ...cause.incident, trouble: JSON.stringify(cause.incident.trouble) };
    await this.scripts.run('slow', { token: lease.token, ...cause, incident });
    if ('incident' in cause && lease.sharedSince) await this.sharedPace.reportIncident(lease, cause.incident);
  }

  /** Finds out whether other crawls run on this Redis. Call it at each heartbeat. */
  announce(): Promise<void> {
    return this.sharedPace.announce();
  }

  /** For a lease whose host is shared with other crawls. */
  claimHost(lease: Lease, terms: ClaimTerms): Promise<HostClaim | ClaimRefusal> {
    return this.sharedPace.claim(lease, terms);
  }

  /** False if the address has no free seat, and the turn must end. */
  async seat({ token }: Lease, address: string): Promise<boolean> {
    return (await this.wake(await this.scripts.run<{ seated: boolean } & Waking>('seat', { token, address }))).seated;
  }

  /** One process at a time is told what the folder must learn. `process` is the caller's id. */
  async sweep(process: string, isAsleep: boolean): Promise<Sweep> {
    for (;;) {
      const reply = await this.wake(
        await this.scripts.run<Sweep & Waking & { more: boolean }>('sweep', { process, isAsleep }),
      );
      if (!reply.more) return reply;
    }
  }

  /** Those of these areas that are in the crawl's scope. */
  async inScope(areas: readonly string[]): Promise<string[]> {
    const { scope } = this.scripts.keys;
    const found = areas.length > 0 ? await this.scripts.ask((redis) => redis.smismember(scope, [...areas])) : [];
    return areas.filter((_, at) => found[at]);
  }

  /** Whether a seed allows this host a private address. */
  async mayBePrivate(host: string): Promise<boolean> {
    return (await this.scripts.ask((redis) => redis.hexists(this.scripts.keys.host + host, 'opened'))) === 1;
  }

  /** Says that a renderer is alive. Until one is, a host's plain URLs never wait behind those that need a browser. */
  async announceRenderer(): Promise<void> {
    await this.scripts.redis.set(this.scripts.keys.renderer, 1, 'PX', LEASE_MS).catch(() => {});
  }

  async close(): Promise<void> {
    await Promise.all([this.turns.close(), this.renders?.close()]);
  }

  private async wake<Reply extends Waking>(reply: Reply): Promise<Reply> {
    const jobs = (reply.wakeUps ?? []).map(({ delayMs, ...data }) => ({
      name: 'turn',
      data,
      opts: delayMs > EARLY_MS ? { delay: delayMs - EARLY_MS + 1 } : {},
    }));
    for (const lane of new Set(jobs.map(({ data }) => data.lane))) {
      const queue = this.queueOf(lane);
      // The host stays in the due set, so a sweep makes up for a job that could not be added.
      await queue.addBulk(jobs.filter(({ data }) => data.lane === lane)).catch(this.scripts.reportQueueError);
    }
    return reply;
  }

  private queueOf(lane: WakeUp['lane']): ReturnType<typeof openQueue<WakeUp>> {
    if (!lane) return this.turns;
    this.renders ??= openQueue(this.scripts, 'renders');
    return this.renders;
  }
}
