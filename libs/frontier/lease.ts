// What a worker gets from the frontier, and what it gives back.
import type { FailReason, QueueEntry, SkipReason, TrapEvidence, TrapLessons } from '../model/index.ts';
import type { FailedUrl } from './entry.ts';
import type { Links } from './links.ts';
import type { PaceReport, SlotPace, Trouble } from './pace.ts';

/** How long a process, and each of its leases, counts as alive after a heartbeat. */
export const LEASE_MS = 10_000;

/** A job of the turns queue or the renders queue: this slot of this host is due. */
export interface WakeUp {
  readonly host: string;
  readonly slot: number;
  readonly generation: number;
  /** Set for a turn at the URLs that need a browser, which only a renderer takes. */
  readonly lane?: 'render' | undefined;
  /** In a crawl of several partitions: where the turn must first take a seat. */
  readonly address?: string | undefined;
  /** Set if it never was a job, as the worker of the slot's last turn goes on: how long before it is due it may lease. */
  readonly maxWaitMs?: number;
}

/** True if the committing worker takes its slot's next turn itself, so that no job is to be made for it. */
export type NextTurnOffer = (wakeUp: WakeUp, waitMs: number) => boolean;

export interface LeaseRequest {
  readonly token: string;
  readonly worker: string;
  /** No other turn runs in the process, so a URL may have its last try as the killer of workers. */
  readonly isAlone: boolean;
  /** It is outside the crawl's --window. */
  readonly isAsleep: boolean;
}

/** A batch of one host's URLs, which one worker holds until it commits or dies. */
export interface Lease extends SlotPace, Pick<WakeUp, 'lane'> {
  readonly token: string;
  readonly host: string;
  readonly slot: number;
  readonly entries: readonly QueueEntry[];
  /** Redis's clock, in microseconds. */
  readonly leasedAt: number;
  /** Of the crawl's options. */
  readonly revision: number;
  /** A seed allows this host a private address. */
  readonly mayBePrivate: boolean;
  /** Where the turn has its seat, if the host's address is known. */
  readonly address?: string;
  /** Other hosts wait for a seat there. */
  readonly isAddressCrowded: boolean;
  /** Set while other crawls run on this Redis: since when, by this machine's clock. The turn must then claim its host. */
  readonly sharedSince?: number;
  /** The crawl goes on for its revisits, and has all the pages that --max-pages allows. */
  readonly isFull?: true;
  readonly givenUp: Trouble | undefined;
  /** What is known of the host's traps, by group. */
  readonly traps: ReadonlyMap<string, TrapEvidence>;
  readonly cookies: Readonly<Record<string, string>>;
}

/** Why a wake-up gave no lease. Only `must-be-alone` and `expelled` ask anything of the worker. */
export type NoLease = 'stale' | 'idle' | 'parked' | 'early' | 'crowded' | 'spilled' | 'must-be-alone' | 'expelled';

export interface Retry {
  readonly entry: QueueEntry;
  readonly reason: FailReason;
  readonly waitMs: number;
}

/** All that a turn changes. */
export interface Commit {
  /** The entries that the turn did not get to. */
  readonly returned: readonly QueueEntry[];
  /** Possible traps, for the back of the queue. */
  readonly postponed: readonly QueueEntry[];
  readonly traps: TrapLessons;
  readonly deferred: readonly Retry[];
  readonly failed: readonly FailedUrl[];
  /** Entries that the options have come to refuse while they waited, by fingerprint. */
  readonly dropped?: readonly { readonly key: string; readonly reason: SkipReason }[];
  readonly counts: Readonly<Record<string, number>>;
  readonly links: Links;
  readonly cookies: Readonly<Record<string, string | null>>;
  readonly pace: PaceReport;
}
