import { isIPv4 } from 'node:net';
import { hostOf, requestName, siteOf } from '../model/index.ts';
import { areasInScope } from './areas.ts';
import { decodeEntry, encodeEntry, encodeFailure } from './entry.ts';
import {
  type Commit,
  LEASE_MS,
  type Lease,
  type LeaseRequest,
  type NextTurnOffer,
  type NoLease,
  type WakeUp,
} from './lease.ts';
import { chunksByPartition, hostOfArea } from './link-routes.ts';
import type { Incident } from './pace.ts';
import type { Partitions } from './partitions.ts';
import { hurryRound } from './pass-on.ts';
import { pairsOf } from './replies.ts';
import type { Scripts } from './scripts.ts';
import { Seats } from './seats.ts';
import { type ClaimRefusal, type ClaimTerms, type HostClaim, SharedPace } from './shared-pace.ts';
import { type Sweep, Sweeper } from './sweeper.ts';
import { decodeEvidence, encodeLessons } from './traps.ts';
import { Waker, type Waking } from './waker.ts';

interface Leased
  extends Omit<
    Lease,
    'token' | 'host' | 'slot' | 'entries' | 'leasedAt' | 'givenUp' | 'traps' | 'cookies' | 'sharedSince'
  > {
  readonly verdict: 'leased';
  readonly entries: string;
  readonly leasedAt: string;
  readonly givenUp?: string;
  readonly sharedForMs?: number;
  readonly traps?: readonly string[];
  readonly cookies?: readonly string[];
}

export const isAddress = (host: string): boolean => host.startsWith('[') || isIPv4(host);

/** What a script that has queued links says. */
interface Added extends Waking {
  readonly verdict: 'added' | 'committed' | 'stale';
  readonly hasPosted?: boolean;
  /** Another host was woken for the seat that the turn has left. */
  readonly hasPassedSeat?: boolean;
}

type LeaseReply =
  Leased | ({ readonly verdict: NoLease } & Waking) | { readonly verdict: 'needs-seat'; readonly address: string };

const fieldsOf = (flat: readonly string[] = []): Record<string, string> => Object.fromEntries(pairsOf(flat));

/** What a worker asks of the frontier. */
export class Frontier {
  private readonly partitions: Partitions;
  private readonly waker = new Waker();
  private readonly sharedPace: SharedPace;
  private readonly seats: Seats;
  private readonly sweeper: Sweeper;

  constructor(partitions: Partitions) {
    this.partitions = partitions;
    this.sharedPace = new SharedPace(partitions);
    this.seats = new Seats(partitions, this.waker);
    this.sweeper = new Sweeper(partitions, this.waker);
  }

  /** The lease's token starts with the one in the request. Once its turn is over, `release` must be called. */
  async lease(wakeUp: WakeUp, request: LeaseRequest, signal?: AbortSignal): Promise<Lease | NoLease> {
    await this.sharedPace.announceIfDue();
    const { host, address } = wakeUp;
    const scripts = this.partitions.ofHost(host);
    const token = this.partitions.tokenAt(host, request.token);
    const seat = address === undefined ? undefined : await this.seats.take(token, address, wakeUp);
    const args = { ...wakeUp, ...request, token, seat, site: siteOf(host), isAddress: isAddress(host) };
    const reply = await scripts.run<LeaseReply>('lease', args, signal).catch(async (error: unknown) => {
      await this.seats.leave(token);
      throw error;
    });
    if (reply.verdict !== 'leased') await this.seats.leave(token);
    if (reply.verdict === 'needs-seat') return this.lease({ ...wakeUp, address: reply.address }, request, signal);
    if (reply.verdict !== 'leased') {
      await this.waker.wake(scripts, reply);
      // The partition may have run out of its quota.
      if (reply.verdict === 'parked') await hurryRound(this.partitions);
      return reply.verdict;
    }
    const { sharedForMs, ...lease } = reply;
    return {
      ...lease,
      ...(sharedForMs !== undefined && { sharedSince: Date.now() - sharedForMs }),
      isAddressCrowded: seat?.isCrowded ?? reply.isAddressCrowded,
      token,
      lane: wakeUp.lane,
      host,
      slot: wakeUp.slot,
      entries: reply.entries.split('\n').map(decodeEntry),
      leasedAt: Number(reply.leasedAt),
      givenUp: reply.givenUp && JSON.parse(reply.givenUp),
      traps: decodeEvidence(fieldsOf(reply.traps)),
      cookies: fieldsOf(reply.cookies),
    };
  }

  /** False if the lease was gone: it had run out, or this very commit had gone through and its reply was lost. */
  async commit({ token, host, slot }: Lease, commit: Commit, offer?: NextTurnOffer): Promise<boolean> {
    const { admitted } = commit.links;
    const { partitions } = this;
    const own = partitions.ofHost(host);
    const fresh = { ...commit.links, admitted: admitted.filter(({ isRefetch }) => !isRefetch) };
    const chunks = chunksByPartition(partitions, fresh, own);
    const links = chunks.get(own)?.pop();
    await this.seats.leave(token);
    const added = await Promise.all([...chunks].map(([scripts, list]) => this.add(scripts, list, token)));
    if (added.includes(false)) return false;
    const reply = await own.run<Added>('commit', {
      token,
      site: siteOf(host),
      links,
      refetched: admitted
        .filter(({ isRefetch }) => isRefetch)
        .map((entry) => ({ host: hostOf(entry.url), entry: encodeEntry(entry) }))
        .map((link) => ({ ...link, isElsewhere: partitions.ofHost(link.host) !== own })),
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
    const wakeUps = reply.wakeUps?.filter(({ delayMs, ...wakeUp }) => {
      const isOffered = wakeUp.host === host && wakeUp.slot === slot && !wakeUp.lane && !reply.hasPassedSeat;
      return !(isOffered && offer?.(wakeUp, delayMs));
    });
    return this.followUp(own, { ...reply, ...(wakeUps && { wakeUps }) });
  }

  /** Ends what a turn still holds outside its lease's partition. */
  release({ token }: Lease): Promise<void> {
    return this.seats.leave(token);
  }

  /** Links go ahead of their commit. Those for another partition must outlive its primary, as the commit may. */
  private async add(scripts: Scripts, chunks: readonly object[], token: string): Promise<boolean> {
    const isOwn = scripts === this.partitions.ofToken(token);
    for (const links of chunks) {
      const reply = await (isOwn
        ? scripts.run<Added>('add', { token, links })
        : scripts.runConfirmed<Added>('add', { links }));
      if (!(await this.followUp(scripts, reply))) return false;
    }
    return true;
  }

  private async followUp(scripts: Scripts, reply: Added): Promise<boolean> {
    await this.waker.wake(scripts, reply);
    if (reply.hasPosted) await hurryRound(this.partitions);
    return reply.verdict !== 'stale';
  }

  /** Tells the whole cluster at once, ahead of the commit. */
  async slow(lease: Lease, cause: { crawlDelayMs: number } | { incident: Incident }): Promise<void> {
    const incident = 'incident' in cause && { ...cause.incident, trouble: JSON.stringify(cause.incident.trouble) };
    await this.partitions.ofHost(lease.host).run('slow', { token: lease.token, ...cause, incident });
    if ('incident' in cause && lease.sharedSince) await this.sharedPace.reportIncident(lease, cause.incident);
  }

  /** Finds out whether other crawls run on this Redis. Call it at each heartbeat. */
  async announce(): Promise<void> {
    await this.partitions.unlessStalled('announce', () => this.sharedPace.announce());
  }

  /** For a lease whose host is shared with other crawls. */
  claimHost(lease: Lease, terms: ClaimTerms): Promise<HostClaim | ClaimRefusal> {
    return this.sharedPace.claim(lease, terms);
  }

  /** False if the address has no free seat, and the turn must end. */
  async seat({ token, host }: Lease, address: string): Promise<boolean> {
    const scripts = this.partitions.ofHost(host);
    const reply = await scripts.run<{ seated: boolean } & Waking>('seat', { token, address });
    await this.waker.wake(scripts, reply);
    if (!reply.seated || this.partitions.others.length === 0) return reply.seated;
    return (await this.seats.take(token, address)).isSeated === true;
  }

  /** One process at a time is told what the folder must learn. `process` is the caller's id. */
  sweep(process: string, isAsleep: boolean): Promise<Sweep> {
    return this.sweeper.sweep({ process, isAsleep });
  }

  /** Those of these areas that are in the crawl's scope. */
  async inScope(areas: readonly string[]): Promise<string[]> {
    const found = [...this.partitions.group(areas, hostOfArea)].map(([scripts, own]) => areasInScope(scripts, own));
    return (await Promise.all(found)).flat();
  }

  /** Whether a seed allows this host a private address. */
  async mayBePrivate(host: string): Promise<boolean> {
    const scripts = this.partitions.ofHost(host);
    return (await scripts.ask((redis) => redis.hexists(scripts.keys.host + host, 'opened'))) === 1;
  }

  /** Says that a renderer is alive. Until one is, a host's plain URLs never wait behind those that need a browser. */
  async announceRenderer(): Promise<void> {
    const { partitions } = this;
    await partitions.map(({ redis, keys }) =>
      partitions.unlessStalled(keys.renderer, () => redis.set(keys.renderer, 1, 'PX', LEASE_MS)).catch(() => {}),
    );
  }

  close(): Promise<void> {
    return this.waker.close();
  }
}
