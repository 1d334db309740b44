import { createGuard } from '../http/index.ts';
import { scopeRules } from '../scope/index.ts';
import { Admission } from './admission.ts';
import { chainsWith } from './chains.ts';
import type { CrawlSetup, TurnContext, WorkerServices } from './context.ts';
import { RobotsCache, type SharedRobots } from './robots-cache.ts';

export function createTurnContext(setup: CrawlSetup, services: WorkerServices, shared: SharedRobots): TurnContext {
  const { settings, extensions } = setup;
  const robots = new RobotsCache(shared);
  return {
    ...setup,
    ...services,
    chains: chainsWith(extensions),
    guard: createGuard(settings.allowPrivate),
    robots,
    admission: new Admission(settings, [...scopeRules(settings), robots.refuseForbidden], services.frontier),
  };
}
