import type { SkipReason } from '../model/index.ts';
import { hostOf, keyOf, type QueueEntry } from '../model/index.ts';
import { encodeEntry } from './entry.ts';

/** Bounds the time that one script holds Redis. */
const CHUNK = 1000;

/** What a turn or a seed file adds to the frontier. */
export interface Links {
  /** New areas of the scope. */
  readonly areas: readonly string[];
  readonly admitted: readonly QueueEntry[];
  readonly refused: readonly { readonly key: string; readonly reason: SkipReason }[];
  /** Under a page limit for each seed: the URLs that Redis queues only as far as their seed has room. */
  readonly spares?: readonly Spare[];
  readonly spent?: Spent;
}

/** For each seed, how its pages and its open URLs have changed. */
export type Spent = ReadonlyMap<string, { readonly pages: number; readonly open: number }>;

export interface Spare {
  readonly entry: QueueEntry;
  /** It comes from a sitemap, not from a link. */
  readonly listed: boolean;
}

/** Whether an entry counts against its seed's page limit. */
export const isBudgeted = ({ kind }: QueueEntry): boolean => kind !== 'asset' && kind !== 'check';

/** The same links under a page limit for each seed. A bounce keeps the place that its redirect gave up. */
export function withinBudgets(
  links: Links,
  before: Spent = new Map(),
  isListed = (_: QueueEntry): boolean => false,
): Links {
  const spent = new Map(before);
  for (const { seed } of links.admitted.filter((entry) => entry.again && isBudgeted(entry))) {
    const { pages = 0, open = 0 } = spent.get(seed) ?? {};
    spent.set(seed, { pages, open: open + 1 });
  }
  const isSpare = (entry: QueueEntry): boolean => isBudgeted(entry) && !entry.again;
  const spares = links.admitted.filter(isSpare).map((entry) => ({ entry, listed: isListed(entry) }));
  return { ...links, admitted: links.admitted.filter((entry) => !isSpare(entry)), spares, spent };
}

interface Queue {
  readonly host: string;
  readonly urgent: boolean;
  readonly keys: string[];
  readonly entries: string[];
}

/** A redirect's target and a sitemap go to the front of their host's queue. */
const isUrgent = (entry: QueueEntry): boolean => entry.chain !== undefined || entry.kind === 'sitemap';

function queuesOf(entries: readonly QueueEntry[]): Queue[] {
  const queues = new Map<string, Queue>();
  for (const entry of entries) {
    const [host, urgent] = [hostOf(entry.url), isUrgent(entry)];
    const name = urgent ? `${host} urgent` : host;
    const queue = queues.get(name) ?? { host, urgent, keys: [], entries: [] };
    queues.set(name, queue);
    queue.keys.push(keyOf(entry));
    queue.entries.push(encodeEntry(entry));
  }
  // A redirect's target carries more than a link to the same URL, so it meets the seen set first.
  return [...queues.values()].sort((a, b) => Number(b.urgent) - Number(a.urgent));
}

function refusalsOf(refused: Links['refused']): object[] {
  const reasons = [...new Set(refused.map(({ reason }) => reason))];
  return reasons.map((reason) => ({
    reason,
    keys: refused.filter((each) => each.reason === reason).map(({ key }) => key),
  }));
}

function tierOf({ entry, listed }: Spare): string {
  if (entry.chain || entry.kind === 'seed') return 'redirects';
  return entry.kind === 'sitemap' ? 'sitemaps' : listed ? 'listed' : 'links';
}

function budgetsOf(spares: readonly Spare[], spent: Links['spent']): object[] {
  const budgets = new Map<string, { seed: string; pages: number; open: number; spares: Record<string, string[]> }>();
  for (const [seed, change] of spent ?? []) budgets.set(seed, { seed, ...change, spares: {} });
  for (const spare of spares) {
    const { entry } = spare;
    const budget = budgets.get(entry.seed) ?? { seed: entry.seed, pages: 0, open: 0, spares: {} };
    budgets.set(entry.seed, budget);
    const tier = budget.spares[tierOf(spare)] ?? [];
    budget.spares[tierOf(spare)] = tier;
    tier.push(`${keyOf(entry)} ${hostOf(entry.url)} ${encodeEntry(entry)}`);
  }
  return [...budgets.values()];
}

/** The links as the scripts take them, in one chunk or more. Only the last may not be sent twice. */
export function chunksOf({ areas, admitted, refused, spares = [], spent }: Links): object[] {
  const length = Math.ceil(Math.max(1, admitted.length, refused.length, spares.length) / CHUNK);
  const part = <T>(all: readonly T[], at: number): T[] => all.slice(at * CHUNK, (at + 1) * CHUNK);
  return Array.from({ length }, (_, at) => ({
    areas: at === 0 ? areas : [],
    queues: queuesOf(part(admitted, at)),
    budgets: budgetsOf(part(spares, at), at === length - 1 ? spent : undefined),
    refusals: refusalsOf(part(refused, at)),
  }));
}
