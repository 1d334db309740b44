import type { Settings } from '../config/index.ts';
import type { Frontier } from '../frontier/index.ts';
import type { InitialCookies } from '../http/cookies/index.ts';
import type { Fetcher } from '../http/fetch/index.ts';
import type { Capture, LeaseStamp } from '../storage/index.ts';
import type { Admission } from './admission.ts';
import type { Chains, Extension } from './extension.ts';
import type { RobotsCache } from './robots-cache.ts';
import type { Visit } from './visit.ts';

/** The worker's side of a lease. */
export interface LeaseHandle {
  /** No new request may start. */
  readonly ending: AbortSignal;
  /** The lease is gone: the request in flight is dropped. */
  readonly lost: AbortSignal;
  /** How long the turn may go on starting requests. */
  readonly turnMs: number;
  /** False once the lease may have run out, as after a freeze. */
  isValid(): boolean;
  /** Other hosts wait for this process. */
  isCrowded(): boolean;
  /** Counts bytes that stay in memory until the commit. False when the process holds enough, and the turn should end. */
  retain(bytes: number): boolean;
}

/** What a crawl shows to be let in, and how that is kept out of its archive. */
export interface Credentials {
  headersFor(url: string): Readonly<Record<string, string>> | undefined;
  /** A browser's cookies for this URL's site. */
  cookiesOf(url: string): InitialCookies | undefined;
  maskRequest(head: Buffer): Buffer;
  maskResponse(head: Buffer): Buffer;
}

/** What a crawl's options come to in one process, with that process's variables and files. */
export interface CrawlSetup {
  readonly settings: Settings;
  readonly extensions: readonly Extension[];
  readonly credentials: Credentials | undefined;
  readonly proxyFor: (url: string) => string | undefined;
}

/** What a worker provides, and keeps when the options change. */
export interface WorkerServices {
  readonly frontier: Pick<Frontier, 'commit' | 'inScope' | 'mayBePrivate' | 'seat' | 'slow'>;
  readonly fetcher: Fetcher;
  /** Resolves once the captures are durable, or the lease is lost. */
  store(captures: readonly Capture[], stamp: LeaseStamp, handle: LeaseHandle): Promise<void>;
  onVisit(visit: Visit): void;
}

/** All that a turn works with. It holds all that a worker caches, so making a new one drops that. */
export interface TurnContext extends CrawlSetup, WorkerServices {
  readonly chains: Chains;
  readonly guard: (address: string) => boolean;
  readonly robots: RobotsCache;
  readonly admission: Admission;
}
