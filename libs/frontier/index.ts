export { countersOf } from './counters.ts';
export { FATAL_STRIKES, shortAnchor } from './entry.ts';
export type { Commit, Failure, Incident, Lease, Pace, Sweep, Trouble, Wake } from './frontier.ts';
export { Frontier, isAddress } from './frontier.ts';
export { type HostState, Inspection, type Snapshot, type Waiting } from './inspection.ts';
export { isBudgeted, type Links, type Spent, withinBudgets } from './links.ts';
export { LoginStore } from './login.ts';
export { type About, LEASE_MS, type News, newProcessId, type Process, Roll } from './process-registry.ts';
export { consumeQueue, openQueue } from './queues.ts';
export * from './redis/index.ts';
export { RobotsStore } from './robots.ts';
export { CrawlGone, type CrawlRef, Scripts } from './scripts.ts';
export {
  type Changed,
  type FoundCrawl,
  findCrawl,
  listCrawls,
  removeCrawl,
  type Seeding,
  type State,
  Steering,
  type Terms,
} from './steering.ts';
