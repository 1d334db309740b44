// Which partition has a site, and which hash slot has a partition. Stored crawls depend on both.
import { hash } from 'node:crypto';
import slotOf from 'cluster-key-slot';
import { UsageError } from '../base/index.ts';
import { prefixOf } from './keys.ts';

const SLOTS = 16_384;

export const partitionNumberOf = (site: string, count: number): number =>
  hash('sha256', site, 'buffer').readUInt32BE() % count;

/**
 * The prefixes of a crawl's partitions, home's first. The others are `weft:{NAME/K}`, with each K chosen so that the
 * slots lie evenly round the ring: nodes that have equal ranges then have equal shares.
 */
export function prefixesOf(name: string, count: number): string[] {
  if (count > 1 && name.includes('}')) throw new UsageError(`On a Redis Cluster, ${name} cannot have a } in its name.`);
  const prefixes = [prefixOf(name)];
  const homeSlot = slotOf(prefixOf(name));
  for (let number = 1, missing = count - 1; missing > 0; number++) {
    const prefix = prefixOf(`${name}/${number}`);
    const place = (((slotOf(prefix) - homeSlot + SLOTS) % SLOTS) * count) / SLOTS;
    const partition = Math.floor(place);
    if (place - partition >= 1 / 8 || prefixes[partition]) continue;
    prefixes[partition] = prefix;
    missing--;
  }
  return prefixes;
}
