import type { Refusal } from '../model/index.ts';
import { type Candidate, hostOf, keyOf, type QueueEntry } from '../model/index.ts';
import { encodeEntry } from './entry.ts';

/** Bounds the time that one script holds Redis. */
const CHUNK = 1000;

/** A URL's fingerprint. The URL says which partition has it. */
export interface UrlKey {
  readonly key: string;
  readonly url: string;
}

/** What a turn or a seed file adds to the frontier. */
export interface Links {
  /** New areas of the scope. */
  readonly areas: readonly string[];
  readonly admitted: readonly Candidate[];
  readonly refused: readonly (Pick<Refusal, 'reason' | 'isFinal'> & UrlKey)[];
  /** Under a page limit for each seed: the URLs that Redis queues only as far as their seed has room. */
  readonly spares?: readonly Candidate[];
  /** The spares have no log line, so those that wait are not counted as skipped. */
  readonly areSparesUnlogged?: true;
  readonly spent?: Spent | undefined;
}

/** For each seed, how its pages and its open URLs have changed. */
export type Spent = ReadonlyMap<string, { readonly pages: number; readonly open: number }>;

/** Whether an entry counts against its seed's page limit. */
export const isBudgeted = ({ kind, revisit }: QueueEntry): boolean => kind !== 'asset' && kind !== 'check' && !revisit;

/** The same links under a page limit for each seed. A refetch keeps the place that its redirect gave up. */
export function withinBudgets(links: Links, before: Spent = new Map()): Links {
  const spent = new Map(before);
  for (const { seed } of links.admitted.filter((entry) => entry.isRefetch && isBudgeted(entry))) {
    const { pages = 0, open = 0 } = spent.get(seed) ?? {};
    spent.set(seed, { pages, open: open + 1 });
  }
  const isSpare = (entry: QueueEntry): boolean => isBudgeted(entry) && !entry.isRefetch;
  const spares = links.admitted.filter(isSpare);
  return { ...links, admitted: links.admitted.filter((entry) => !isSpare(entry)), spares, spent };
}

type Priority = 'urgent' | 'normal';

/** Entries for one host at one priority, each with its fingerprint. */
interface Push {
  readonly host: string;
  readonly priority: Priority;
  readonly keys: string[];
  readonly entries: string[];
}

/** A redirect's target and a sitemap go to the head of their band. */
const priorityOf = ({ chain, kind }: QueueEntry): Priority => (chain || kind === 'sitemap' ? 'urgent' : 'normal');

function pushesOf(entries: readonly QueueEntry[]): Push[] {
  const pushes = { urgent: new Map<string, Push>(), normal: new Map<string, Push>() };
  for (const entry of entries) {
    const host = hostOf(entry.url);
    const priority = priorityOf(entry);
    const push = pushes[priority].get(host) ?? { host, priority, keys: [], entries: [] };
    pushes[priority].set(host, push);
    push.keys.push(keyOf(entry));
    push.entries.push(encodeEntry(entry));
  }
  // A redirect's target carries more than a link to the same URL, so it meets the seen set first.
  return [...pushes.urgent.values(), ...pushes.normal.values()];
}

function refusalsOf(refused: Links['refused']): object[] {
  const reasons = [...new Set(refused.map(({ reason }) => reason))];
  return reasons.map((reason) => ({
    reason,
    keys: refused.filter((each) => each.reason === reason).map(({ key }) => key),
  }));
}

function tierOf({ chain, kind, isInSitemap, band = 'normal' }: Candidate): string {
  if (chain || kind === 'seed') return 'redirects';
  if (kind === 'sitemap') return 'sitemaps';
  if (band !== 'normal') return band === 'preferred' ? 'preferred' : 'deferred';
  return isInSitemap ? 'listed' : 'links';
}

type SeedTest = (seed: string) => boolean;

function budgetsOf(spares: readonly Candidate[], spent: Links['spent'], isOwn: SeedTest): object[] {
  const budgets = new Map<string, { seed: string; pages: number; open: number; spares: Record<string, string[]> }>();
  for (const [seed, change] of spent ?? []) budgets.set(seed, { seed, ...change, spares: {} });
  for (const entry of spares) {
    const budget = budgets.get(entry.seed) ?? { seed: entry.seed, pages: 0, open: 0, spares: {} };
    budgets.set(entry.seed, budget);
    const tier = budget.spares[tierOf(entry)] ?? [];
    budget.spares[tierOf(entry)] = tier;
    tier.push(`${keyOf(entry)} ${hostOf(entry.url)} ${encodeEntry(entry)}`);
  }
  return [...budgets.values()].map((budget) => ({ ...budget, isOwn: isOwn(budget.seed) }));
}

/** The links as the scripts take them, in one chunk or more. Only the last changes the budgets, so the others can be sent twice. */
export function chunksOf(
  { areas, admitted, refused, spares = [], areSparesUnlogged, spent }: Links,
  isOwn: SeedTest,
): object[] {
  const length = Math.ceil(Math.max(1, admitted.length, refused.length, spares.length) / CHUNK);
  const part = <T>(all: readonly T[], at: number): T[] => all.slice(at * CHUNK, (at + 1) * CHUNK);
  return Array.from({ length }, (_, at) => ({
    areas: at === 0 ? areas : [],
    queues: pushesOf(part(admitted, at)),
    budgets: budgetsOf(part(spares, at), at === length - 1 ? spent : undefined, isOwn),
    areSparesUnlogged,
    refusals: refusalsOf(part(refused, at)),
    barred: part(refused, at).flatMap(({ key, isFinal }) => (isFinal ? key : [])),
  }));
}
