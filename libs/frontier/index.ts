export { countersOf } from './counters.ts';
export { type FailedUrl, STRIKES, shortAnchor } from './entry.ts';
export { Frontier, isAddress } from './frontier.ts';
export { type HostState, Inspection, type Snapshot, type WaitingUrl } from './inspection.ts';
export type { Commit, Lease, NextTurnOffer, NoLease, Retry, WakeUp } from './lease.ts';
export { LEASE_MS } from './lease.ts';
export { isBudgeted, type Links, type Spent, type UrlKey, withinBudgets } from './links.ts';
export { LoginStore } from './login.ts';
export {
  backOffMs,
  delayRangeOf,
  type Incident,
  MAX_SHORT_GAP_MS,
  type PaceReport,
  Pacer,
  type Trouble,
} from './pace.ts';
export { Partitions } from './partitions.ts';
export {
  type HeartbeatReply,
  newProcessId,
  type ProcessInfo,
  ProcessRegistry,
  type ProcessStatus,
} from './process-registry.ts';
export { consumeQueue, openQueue } from './queues.ts';
export * from './redis/index.ts';
export { RenderStore, type RenderVerdict } from './render-store.ts';
export { Replacements } from './replacements.ts';
export { Revisits } from './revisits.ts';
export { RobotsStore } from './robots.ts';
export { CrawlGone, type CrawlRef, FrontierError, type Scripts } from './scripts.ts';
export type { HostClaim } from './shared-pace.ts';
export type { DroppedEntry, Sieve } from './sieve.ts';
export { Spills } from './spill/spills.ts';
export {
  type Changed,
  type CheckedUrl,
  type CrawlChange,
  type CrawlState,
  type CrawlTerms,
  type FoundCrawl,
  findCrawl,
  isLive,
  listCrawls,
  type Seeding,
  Steering,
} from './steering.ts';
export type { Sweep } from './sweeper.ts';
export { type TrappedUrl, TrapStore } from './traps.ts';
export { type SampledEntry, Waiting } from './waiting.ts';
export { noteWebhookStatus, type WebhookStatus } from './webhook.ts';
