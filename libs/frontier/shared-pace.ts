// One pace for a host, whichever crawls on this Redis ask it. A crawl that is alone claims nothing, and pays one call
// a heartbeat to know that it is. A host's key lies outside every crawl, so a claim is a call of its own.

import { keysOf, prefixOf, RUNNING_KEY, sharedHostKey } from './keys.ts';
import { LEASE_MS, type Lease } from './lease.ts';
import { CLAIM_RENEWAL_MS, type Incident, type PaceReport, type Trouble } from './pace.ts';
import type { Partitions } from './partitions.ts';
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
    await Promise.all(others.map((other) => scripts.runAt(prefixOf(other), 'share', {})));
    await scripts.run('share', {});
  }

  async claim(lease: Lease, { onRecall, ...terms }: ClaimTerms): Promise<HostClaim | ClaimRefusal> {
    const { host, slot, token, sharedSince } = lease;
    const args = { ...terms, holder: `${this.partitions.home.crawl.id}:${slot}`, token, sharedSince };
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
      const states = await Promise.all(names.map((name) => redis.hgetall(keysOf(prefixOf(name)).host + host)));
      if (states.some(hasUnclaimedTurn)) return undefined;
      const now = await this.partitions.home.now();
      return { waitMs: Math.max(now, ...states.flatMap(clocksOf)) - now };
    });
  }
}
