import type { SkipReason } from '../outcome/index.ts';
import { hostOf } from '../url/index.ts';
import { type Entry, encodeEntry, keyOf } from './entry.ts';

/** Bounds the time that one script holds Redis. */
const CHUNK = 1000;

/** What a turn or a seed file adds to the frontier. */
export interface Links {
  /** New areas of the scope. */
  readonly areas: readonly string[];
  readonly admitted: readonly Entry[];
  readonly refused: readonly { readonly key: string; readonly reason: SkipReason }[];
}

interface Queue {
  readonly host: string;
  readonly urgent: boolean;
  readonly keys: string[];
  readonly entries: string[];
}

/** A redirect's target and a sitemap go to the front of their host's queue. */
const isUrgent = (entry: Entry): boolean => entry.chain !== undefined || entry.kind === 'sitemap';

function queuesOf(entries: readonly Entry[]): Queue[] {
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

/** The links as the scripts take them, in one chunk or more. */
export function chunksOf({ areas, admitted, refused }: Links): object[] {
  const length = Math.ceil(Math.max(1, admitted.length, refused.length) / CHUNK);
  return Array.from({ length }, (_, at) => ({
    areas: at === 0 ? areas : [],
    queues: queuesOf(admitted.slice(at * CHUNK, (at + 1) * CHUNK)),
    refusals: refusalsOf(refused.slice(at * CHUNK, (at + 1) * CHUNK)),
  }));
}
