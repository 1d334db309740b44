export { countersOf } from './counters.ts';
export { FATAL_STRIKES, shortAnchor } from './entry.ts';
export type { Commit, FailedUrl, Incident, Lease, Pace, Sweep, Trouble, WakeUp } from './frontier.ts';
export { Frontier, isAddress } from './frontier.ts';
export { type HostState, Inspection, type Snapshot, type WaitingUrl } from './inspection.ts';
export { isBudgeted, type Links, type Spent, withinBudgets } from './links.ts';
export { LoginStore } from './login.ts';
export {
  type HeartbeatReply,
  LEASE_MS,
  newProcessId,
  type ProcessInfo,
  ProcessRegistry,
  type ProcessStatus,
} from './process-registry.ts';
export { consumeQueue, openQueue } from './queues.ts';
export * from './redis/index.ts';
export { RobotsStore } from './robots.ts';
export { CrawlGone, type CrawlRef, Scripts } from './scripts.ts';
export {
  type Changed,
  type CrawlState,
  type CrawlTerms,
  type FoundCrawl,
  findCrawl,
  listCrawls,
  removeCrawl,
  type Seeding,
  Steering,
} from './steering.ts';
