// One pace for a host, whichever crawls on this Redis ask it. A crawl that is alone claims nothing, and pays one call
// a heartbeat to know that it is. A host's key lies outside every crawl, so a claim is a call of its own.

import { siteOf } from '../model/index.ts';
import { keysOf, prefixOf, RUNNING_KEY, sharedHostKey } from './keys.ts';
import { LEASE_MS, type Lease } from './lease.ts';
import { CLAIM_RENEWAL_MS, type Incident, type PaceReport, type Trouble } from './pace.ts';
import type { Partitions } from './partitions.ts';
import { partitionNumberOf, prefixesOf } from './placement.ts';
import { microsecondsAt, type RedisClient } from './redis/client.ts';
import { slotsInTurn } from './replies.ts';

/** How soon to look again at a host that a crawl is asking without a claim. */
const UNCLAIMED_POLL_MS = 250;

/** Bounds how long a host's key is kept for a Retry-After. */
const MAX_HOLD_MS = 30 * 86_400_000;

/** A turn's place at a host that crawls share. */
export interface HostClaim {
  /** Until the host may be asked. */
  readonly waitMs: number;
  release(report: Pick<PaceReport, 'restMs' | 'gapMs' | 'isHealthy'>): Promise<void>;
}

export interface ClaimRefusal {
  /** When to ask again. */
  readonly retryMs: number;
  /** Set while the host is in back-off: why, and for how long still. */
  readonly backOff?: { readonly trouble: Trouble; readonly ms: number } | undefined;
}

export interface ClaimTerms {
  readonly slots: number;
  /** The least gap that this crawl keeps. */
  readonly gapMs: number;
  /** Called if another crawl meets an incident while the claim is held. */
  onRecall(): void;
}

type ClaimReply =
  | { readonly verdict: 'unchecked' }
  | { readonly verdict: 'claimed'; readonly place: number; readonly waitMs: number }
  | { readonly verdict: 'wait'; readonly waitMs: number; readonly heldMs: number; readonly trouble?: string };

type HostFields = Readonly<Record<string, string>>;

const hasUnclaimedTurn = (fields: HostFields): boolean => slotsInTurn(fields).some((slot) => !fields[`claims:${slot}`]);

const clocksOf = (fields: HostFields): number[] =>
  Object.entries(fields).flatMap(([field, value]) => (/^(clock:|notBefore)/.test(field) ? Number(value) : []));

async function waitAskedBy(redis: RedisClient, name: string, host: string): Promise<number | undefined> {
  const count = Number((await redis.hget(keysOf(prefixOf(name)).crawl, 'partitions')) ?? 1);
  const prefix = prefixesOf(name, count)[partitionNumberOf(siteOf(host), count)] ?? prefixOf(name);
  const hostKey = keysOf(prefix).host + host;
  const [fields, micros] = await Promise.all([redis.hgetall(hostKey), microsecondsAt(redis, hostKey)]);
  return hasUnclaimedTurn(fields) ? undefined : Math.max(0, ...clocksOf(fields)) - Math.floor(micros / 1000);
}

export class SharedPace {
  private readonly partitions: Partitions;
  private latest: { readonly at: number; readonly done: Promise<void> } | undefined;

  constructor(partitions: Partitions) {
    this.partitions = partitions;
  }

  announce(): Promise<void> {
    this.latest = { at: performance.now(), done: this.tellAll() };
    return this.latest.done;
  }

  /** No lease may come before the other crawls know of this one, as they may not at its start or after a pause. */
  announceIfDue(): Promise<void> {
    const { latest } = this;
    return latest && performance.now() - latest.at < LEASE_MS / 2 ? latest.done : this.announce();
  }

  /** The other crawls are told first, so that they make claims from before this one's first request. */
  private async tellAll(): Promise<void> {
    const scripts = this.partitions.home;
    const { name } = scripts.crawl;
    const { names } = await scripts.runAt<{ names: string[] }>(RUNNING_KEY, 'company', { name });
    const others = names.filter((other) => other !== name);
    if (others.length === 0) return;
    await Promise.all(others.map((other) => this.share(other)));
    await this.share(name);
  }

  /** A partition that is stalled gives no lease either, and gets the call as soon as it can. */
  private async share(name: string): Promise<void> {
    const { partitions } = this;
    const tell = (prefix: string) => partitions.home.runIn<{ partitionCount?: number }>(prefix, 'share', {});
    const { partitionCount = 1 } = await tell(prefixOf(name));
    const [, ...others] = prefixesOf(name, partitionCount);
    await Promise.all(others.map((prefix) => partitions.unlessStalled(`share ${prefix}`, () => tell(prefix))));
  }

  async claim(lease: Lease, { onRecall, ...terms }: ClaimTerms): Promise<HostClaim | ClaimRefusal> {
    const { host, slot, token, sharedSince = 0 } = lease;
    // The host's key may be on a server with another clock.
    const sharedForMs = Date.now() - sharedSince;
    const args = { ...terms, holder: `${this.partitions.home.crawl.id}:${slot}`, token, sharedForMs };
    let reply = await this.partitions.home.runAt<ClaimReply>(sharedHostKey(host), 'claim', args);
    if (reply.verdict === 'unchecked') {
      const unclaimed = await this.readUnclaimed(host);
      if (unclaimed) reply = await this.partitions.home.runAt(sharedHostKey(host), 'claim', { ...args, unclaimed });
    }
    if (reply.verdict === 'unchecked') return { retryMs: UNCLAIMED_POLL_MS };
    if (reply.verdict === 'claimed') return this.keepClaim(lease, reply, onRecall);
    const { waitMs, heldMs, trouble } = reply;
    return {
      retryMs: waitMs,
      backOff: trouble && heldMs > 0 ? { trouble: JSON.parse(trouble), ms: heldMs } : undefined,
    };
  }

  /** Makes the other crawls back off too. */
  async reportIncident({ host }: Lease, { trouble, retryAfterMs, hadRecovered }: Incident): Promise<void> {
    const incident = { waitMs: Math.min(retryAfterMs, MAX_HOLD_MS), trouble: JSON.stringify(trouble), hadRecovered };
    await this.partitions.home.runAt(sharedHostKey(host), 'report', { incident });
  }

  private keepClaim(
    { host, token }: Lease,
    { place, waitMs }: { place: number; waitMs: number },
    onRecall: () => void,
  ): HostClaim {
    const report = (args: object) =>
      this.partitions.home.runAt<{ isHeld: boolean }>(sharedHostKey(host), 'report', args);
    const renew = async (): Promise<void> => {
      // A claim that cannot be renewed may pass to another crawl.
      const { isHeld } = await report({ renew: { place, token } }).catch(() => ({ isHeld: true }));
      if (isHeld) onRecall();
    };
    const timer = setInterval(renew, CLAIM_RENEWAL_MS);
    return {
      waitMs,
      async release({ restMs, gapMs, isHealthy }) {
        clearInterval(timer);
        await report({ release: { place, token, restMs, gapMs, isHealthy } });
      },
    };
  }

  /** The wait that the running crawls' own clocks ask for. Undefined while one has a turn there without a claim. */
  private readUnclaimed(host: string): Promise<{ waitMs: number } | undefined> {
    return this.partitions.home.ask(async (redis) => {
      const names = await redis.zrange(RUNNING_KEY, 0, '-1');
      const waits = await Promise.all(names.map((name) => waitAskedBy(redis, name, host)));
      return waits.every((waitMs) => waitMs !== undefined) ? { waitMs: Math.max(0, ...waits) } : undefined;
    });
  }
}
