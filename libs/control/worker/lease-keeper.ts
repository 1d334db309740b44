import { Notifier } from '../../base/index.ts';
import { HEARTBEAT_MS, type Heartbeat } from '../heartbeat.ts';
import type { HeldLease } from './held-lease.ts';

/** A lease in another partition costs a call to renew, and most turns are over before they need one. */
const CALL_AFTER_MS = 2500;

type Info = NonNullable<Parameters<Heartbeat['beat']>[0]>;

/** What the keeper asks of its session, and tells it. */
interface Owner {
  /** What the process says of itself. While it has trouble, its turns end. */
  info(): Info;
  /** Whether a lease is in the partition that the heartbeat goes to anyway. */
  isAtHome(token: string): boolean;
  /** The process was taken for dead, and all its leases are lost. */
  onExpelled(): void;
  /** After each heartbeat that was accepted. */
  onBeat(): Promise<void>;
}

/** Keeps a worker and its leases alive. It waits for nothing but Redis, so no work can have the process taken for dead. */
export class LeaseKeeper {
  isExpelled = false;
  private readonly heartbeat: Heartbeat;
  private readonly owner: Owner;
  private readonly held = new Map<string, HeldLease>();
  private readonly due = new Notifier();
  private isStopped = false;

  constructor(heartbeat: Heartbeat, owner: Owner) {
    this.heartbeat = heartbeat;
    this.owner = owner;
  }

  get size(): number {
    return this.held.size;
  }

  /** Beats until it is stopped, or the process is expelled. */
  async run(): Promise<void> {
    // A heartbeat waits for as long as Redis is away, so leases run out on a timer of their own.
    const timer = setInterval(() => this.dropExpired(), HEARTBEAT_MS);
    try {
      for (;;) {
        await this.due.wait(HEARTBEAT_MS);
        if (this.isStopped || this.isExpelled) return;
        await this.renew();
      }
    } finally {
      clearInterval(timer);
    }
  }

  stop(): void {
    this.isStopped = true;
    this.due.notify();
  }

  /** Brings the next heartbeat forward. */
  beatSoon(): void {
    this.due.notify();
  }

  /** Renews the lease for as long as `work` runs. */
  async keep(token: string, lease: HeldLease, work: () => Promise<void>): Promise<void> {
    this.held.set(token, lease);
    try {
      await work();
    } finally {
      this.held.delete(token);
      lease.release();
    }
  }

  /** Renews the process and its leases, and acts on the reply. */
  async renew(): Promise<void> {
    const { heartbeat, held, owner } = this;
    const askedAt = performance.now();
    const { revision } = heartbeat;
    const valid = [...held].filter(([, lease]) => lease.isValid());
    const tokens = valid.flatMap(([token, lease]) =>
      owner.isAtHome(token) || lease.ageMs > CALL_AFTER_MS ? token : [],
    );
    const info = owner.info();
    const reply = await heartbeat.beat({ turns: held.size, ...info }, tokens);
    if (reply.isExpelled) {
      this.loseAll();
      if (!this.isExpelled) owner.onExpelled();
      this.isExpelled = true;
      return;
    }
    for (const token of reply.lost ?? []) held.get(token)?.lose();
    for (const token of reply.recalled ?? []) this.end(token);
    const isHalted = reply.state !== 'running' || reply.isTimeUp || heartbeat.isAsleep || info.trouble;
    const unrenewed = new Set(reply.unrenewed);
    for (const token of tokens) if (!unrenewed.has(token)) held.get(token)?.renew(askedAt);
    for (const [, lease] of valid) {
      if (isHalted || reply.revision !== revision) lease.end();
    }
    await owner.onBeat();
  }

  /** The turn commits after the URL in hand. */
  end(token: string): void {
    this.held.get(token)?.end();
  }

  endAll(): void {
    for (const lease of this.held.values()) lease.end();
  }

  /** The turns drop what they have. */
  loseAll(): void {
    for (const lease of this.held.values()) lease.lose();
  }

  private dropExpired(): void {
    for (const lease of this.held.values()) if (!lease.isValid()) lease.lose();
  }
}
