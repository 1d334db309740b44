import type { QueueEntry } from '../model/index.ts';
import { compilePatterns } from './pattern.ts';
import { isStartingPoint } from './rules.ts';

/** Gives an entry's band, or undefined for the normal one. */
export type BandRule = (entry: QueueEntry) => QueueEntry['band'];

/** --defer wins over --prefer, as --exclude does over --include. */
export function bandRule({ prefer, defer }: Record<'prefer' | 'defer', readonly string[]>): BandRule {
  const firstPreferring = compilePatterns(prefer);
  const firstDeferring = compilePatterns(defer);
  return (entry) => {
    // The preferred pages are found through these.
    if (isStartingPoint(entry)) return prefer.length > 0 ? 'preferred' : undefined;
    if (firstDeferring(entry.url) !== undefined) return 'deferred';
    if (firstPreferring(entry.url) !== undefined) return 'preferred';
    // A redirect's target keeps the band of the URL that led to it.
    return entry.chain && entry.band;
  };
}

export function inItsBand<Entry extends QueueEntry>(bandOf: BandRule, entry: Entry): Entry {
  const band = bandOf(entry);
  return band === entry.band ? entry : { ...entry, band };
}
