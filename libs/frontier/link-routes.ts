// Which partition each of a batch of links is for.
import { hostOf, isHttp } from '../model/index.ts';
import { chunksOf, type Links, type UrlKey } from './links.ts';
import type { Partitions } from './partitions.ts';
import type { Scripts } from './scripts.ts';

/** A link such as `mailto:` has no host, and counts as of this one. */
export const hostOfKey = ({ url }: Pick<UrlKey, 'url'>): string => (isHttp(url) ? hostOf(url) : '');

export const hostOfArea = (area: string): string => area.replace(/^\*\./, '').split('/', 1)[0] ?? area;

/** The chunks for each partition that the links concern. `origin` always has some, and alone is told what was spent. */
export function chunksByPartition(partitions: Partitions, links: Links, origin: Scripts): Map<Scripts, object[]> {
  if (partitions.others.length === 0) return new Map([[origin, chunksOf(links, () => true)]]);
  const areas = partitions.group(links.areas, hostOfArea);
  const admitted = partitions.group(links.admitted, hostOfKey);
  const refused = partitions.group(links.refused, hostOfKey);
  const spares = partitions.group(links.spares ?? [], hostOfKey);
  const chunks = new Map<Scripts, object[]>();
  for (const scripts of new Set([origin, ...areas.keys(), ...admitted.keys(), ...refused.keys(), ...spares.keys()])) {
    const own = {
      ...links,
      areas: areas.get(scripts) ?? [],
      admitted: admitted.get(scripts) ?? [],
      refused: refused.get(scripts) ?? [],
      spares: spares.get(scripts) ?? [],
      spent: scripts === origin ? links.spent : undefined,
    };
    chunks.set(
      scripts,
      chunksOf(own, (seed) => partitions.ofHost(hostOf(seed)) === scripts),
    );
  }
  return chunks;
}
