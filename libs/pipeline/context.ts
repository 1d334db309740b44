import type { Frontier } from '../frontier/index.ts';
import type { Fetcher } from '../http/fetch/index.ts';
import { createGuard } from '../http/index.ts';
import { scopeRules } from '../scope/index.ts';
import type { Capture, LeaseStamp } from '../storage/index.ts';
import { Admission } from './admission.ts';
import { chainsWith } from './chains.ts';
import type { Chains, Extension } from './extension.ts';
import { RobotsCache, type SharedRobots } from './robots-cache.ts';
import type { LeaseHandle, RequestContext } from './turn.ts';
import type { Visit } from './visit.ts';

/** What a crawl's options come to in one process, with that process's variables and files. */
export interface CrawlSetup extends Pick<RequestContext, 'settings' | 'credentials' | 'proxyFor' | 'extraRootsFile'> {
  readonly extensions: readonly Extension[];
}

/** What a worker provides, and keeps when the options change. */
export interface WorkerServices {
  readonly frontier: Pick<Frontier, 'claimHost' | 'commit' | 'inScope' | 'mayBePrivate' | 'seat' | 'slow'>;
  readonly fetcher: Fetcher;
  /** Where large bodies lie until they are stored. */
  readonly spoolPlace?: RequestContext['spoolPlace'];
  /** Resolves once the captures are durable, or the lease is lost. */
  store(captures: readonly Capture[], stamp: LeaseStamp, handle: LeaseHandle): Promise<void>;
  onVisit(visit: Visit): void;
  warn(message: string): void;
}

/** All that a turn works with. It holds all that a worker caches, so making a new one drops that. */
export interface TurnContext extends CrawlSetup, WorkerServices {
  readonly chains: Chains;
  readonly guard: RequestContext['guard'];
  readonly admission: Admission;
}

export function createTurnContext(setup: CrawlSetup, services: WorkerServices, shared: SharedRobots): TurnContext {
  const { settings, extensions } = setup;
  const robots = new RobotsCache(shared);
  return {
    ...setup,
    ...services,
    chains: chainsWith(robots, extensions),
    guard: createGuard(settings.allowPrivate),
    admission: new Admission(settings, [...scopeRules(settings), robots.refuseForbidden], services.frontier),
  };
}
