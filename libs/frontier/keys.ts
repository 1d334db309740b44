// Every Redis key is spelled here; the Lua scripts get their `key` table from this one. docs/redis.md describes each.

/** A crawl has the first format that can hold it, so that earlier releases refuse only what they would misread. */
export const PLAIN_FORMAT = 1;
export const SPILL_FORMAT = 2;
export const PARTITIONED_FORMAT = 2;
/** The latest that this release knows. */
export const REDIS_FORMAT = 2;

/** The set `scope` stops growing at this size. */
export const NAMED_AREAS = 50_000;

export const CRAWLS_KEY = 'weft:crawls';

/** The crawls that workers are running, by when they will be taken for ended. */
export const RUNNING_KEY = 'weft:running';

/** What the crawls on one Redis share of a host's pace. */
export const sharedHostKey = (host: string): string => `weft:host:{${host}}`;

/** A name that ends in a colon starts a family of keys. */
export const KEY_NAMES = {
  crawl: 'crawl',
  counts: 'counts',
  seeding: 'seeding',
  seeded: 'seeded',
  scope: 'scope',
  sets: 'sets',
  seen: 'seen:',
  refused: 'refused:',
  hosts: 'hosts',
  host: 'host:',
  queue: 'queue:',
  renderQueue: 'render-queue:',
  band: 'band:',
  backlog: 'backlog',
  spill: 'spill',
  staged: 'staged:',
  spillFiles: 'spill-files',
  spent: 'spent',
  holds: 'holds:',
  cold: 'cold',
  renderer: 'renderer',
  verdicts: 'verdicts:',
  responses: 'responses',
  replacements: 'replacements',
  later: 'later',
  blocked: 'blocked',
  due: 'due',
  leases: 'leases',
  leased: 'leased',
  recalled: 'recalled',
  trials: 'trials',
  void: 'void',
  failed: 'failed',
  failedRuns: 'failed-runs',
  robots: 'robots',
  robotsClaims: 'robots-claims',
  login: 'login',
  cookies: 'cookies:',
  budgets: 'budgets',
  spares: 'spares:',
  traps: 'traps:',
  trapped: 'trapped',
  held: 'held:',
  marks: 'marks',
  oldMarks: 'old-marks',
  seats: 'seats',
  seated: 'seated',
  crowd: 'crowd:',
  crowded: 'crowded',
  seatsAt: 'seats-at:',
  crowdAt: 'crowd-at:',
  partitions: 'partitions',
  outbox: 'outbox',
  expelled: 'expelled:',
  alive: 'alive',
  processes: 'processes',
  dead: 'dead',
  news: 'news',
  turnsWaiting: 'turns:wait',
  rendersWaiting: 'renders:wait',
} as const;

export const QUEUE_NAMES = { turns: 'turns', renders: 'renders', index: 'index' } as const;

export type Keys = Readonly<Record<keyof typeof KEY_NAMES, string>>;

/** The braces make the name a hash tag, which keeps a partition's keys together. placement.ts has the other partitions'. */
export const prefixOf = (name: string): string => `weft:{${name}}`;

export function keysOf(prefix: string): Keys {
  return Object.fromEntries(Object.entries(KEY_NAMES).map(([key, suffix]) => [key, `${prefix}:${suffix}`])) as Keys;
}

/**
 * Scripts spell their own keys, so they must not run while a Cluster has those on two nodes. It refuses a call of two
 * keys in a moving slot unless both exist, and the prefix is no key.
 */
export const declaredKeysOf = (prefix: string): string[] => [prefix, `${prefix}:crawl`];
