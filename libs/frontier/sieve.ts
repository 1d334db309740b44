import { bandNumberOf, keyOf, type QueueEntry, type Refusal } from '../model/index.ts';
import { isBudgeted } from './links.ts';

export interface DroppedEntry {
  readonly entry: QueueEntry;
  readonly refusal: Refusal;
}

/** Decides what becomes of the entries that wait. */
export interface Sieve {
  refusalOf(entry: QueueEntry): Refusal | undefined;
  bandOf(entry: QueueEntry): QueueEntry['band'];
  /** Resolves once their refusals are durable. Only then do they leave the queue. */
  log(dropped: readonly DroppedEntry[]): Promise<void>;
  /** Asked before each change. False ends the sifting. */
  holds(): Promise<boolean>;
}

/** A refusal, or another band, as the scripts take them. */
export type EntryChange =
  { readonly key: string; readonly reason: string; readonly seed: string | undefined } | { readonly band: number };

export interface Verdicts {
  /** By line. A line that stays as it is has none. */
  readonly changes: Readonly<Record<string, EntryChange>>;
  readonly dropped: readonly DroppedEntry[];
}

/** `band` is that of the list which holds the lines. Without one, no entry is moved. */
export function verdictsOn(
  sieve: Sieve,
  lines: readonly string[],
  decode: (line: string) => QueueEntry,
  band?: number,
): Verdicts {
  const changes: Record<string, EntryChange> = {};
  const dropped: DroppedEntry[] = [];
  for (const line of lines) {
    const entry = decode(line);
    const refusal = sieve.refusalOf(entry);
    if (refusal) {
      dropped.push({ entry, refusal });
      changes[line] = { key: keyOf(entry), reason: refusal.reason, seed: isBudgeted(entry) ? entry.seed : undefined };
    } else if (band !== undefined) {
      const wanted = bandNumberOf({ band: sieve.bandOf(entry) });
      if (wanted !== band) changes[line] = { band: wanted };
    }
  }
  return { changes, dropped };
}

export const changesAnything = ({ changes }: Verdicts): boolean => Object.keys(changes).length > 0;

/** Logs the refusals ahead of the change in Redis. False if the sieve no longer holds. */
export async function prepareChange(sieve: Sieve, { dropped }: Verdicts): Promise<boolean> {
  if (!(await sieve.holds())) return false;
  if (dropped.length > 0) await sieve.log(dropped);
  return true;
}
