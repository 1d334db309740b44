import type { Sql } from '../tables/index.ts';
import { hostAreaOf } from './ids.ts';
import { checkedCount } from './pagination.ts';

/** The counts take in the links of all areas, also of those that are not among the nodes. */
export interface AreaNode {
  readonly id: string;
  readonly pages: number;
  readonly linksIn: number;
  readonly linksOut: number;
  readonly linksWithin: number;
}

export interface AreaGraph {
  readonly nodes: AreaNode[];
  /** Counts of links between pages, a node's links to itself included. */
  readonly edges: { readonly from: string; readonly to: string; readonly links: number }[];
}

/**
 * `area_links` counts a link where it points, since a redirect may be indexed after the links to it. Here those links
 * are moved to the end of their redirects. Between sections, a link counts only within its host.
 */
function linksAfterRedirects(area: 'host_area' | 'section_area'): string {
  const isCounted = (end: string): string => (area === 'host_area' ? 'true' : `holder.host_area = ${end}.host_area`);
  return `
    hops (id, end) AS (
      SELECT id, redirect FROM pages WHERE redirect IS NOT NULL
      UNION SELECT hops.id, redirect FROM hops JOIN pages ON pages.id = hops.end WHERE redirect IS NOT NULL),
    moved AS MATERIALIZED (
      SELECT holder.${area} AS source, count(*) AS links,
        iif(${isCounted('first')}, first.${area}, NULL) AS was, iif(${isCounted('last')}, last.${area}, NULL) AS now
      FROM hops CROSS JOIN urls first ON first.id = hops.id CROSS JOIN urls last ON last.id = hops.end
        CROSS JOIN links ON target = hops.id CROSS JOIN urls holder ON holder.id = links.source
      WHERE first.${area} != last.${area} AND (SELECT redirect FROM pages WHERE id = hops.end) IS NULL
      GROUP BY 1, 3, 4),
    counted (source, target, links) AS (
      SELECT source, target, links FROM area_links
      UNION ALL SELECT source, was, -links FROM moved WHERE was IS NOT NULL
      UNION ALL SELECT source, now, links FROM moved WHERE now IS NOT NULL)`;
}

/** The hosts with the most pages, or one host's sections, and the links among them. */
export function areaGraph(sql: Sql, { host, limit = 50 }: { host?: string; limit?: number }): AreaGraph {
  const parent = host ? (hostAreaOf(sql, host) ?? -1) : 0;
  const largest = 'SELECT id, name, pages FROM areas WHERE parent = ? AND pages > 0 ORDER BY pages DESC, id LIMIT ?';
  const areas = sql.rows<{ name: string; pages: number }>(largest, parent, checkedCount('limit', limit));
  // All the areas that are not shown count as one, whose name is null.
  const flows = sql.rows<{ from: string | null; to: string | null; links: number }>(
    `WITH RECURSIVE shown AS MATERIALIZED (${largest}), ${linksAfterRedirects(host ? 'section_area' : 'host_area')}
     SELECT a.name AS "from", b.name AS "to", sum(links) AS links
     FROM counted LEFT JOIN shown a ON a.id = source LEFT JOIN shown b ON b.id = target
     WHERE a.id IS NOT NULL OR b.id IS NOT NULL GROUP BY 1, 2 HAVING sum(links) > 0 ORDER BY 3 DESC, 1, 2`,
    parent,
    limit,
  );
  const sum = (isCounted: (flow: (typeof flows)[number]) => boolean): number =>
    flows.filter(isCounted).reduce((total, { links }) => total + links, 0);
  return {
    nodes: areas.map(({ name: id, pages }) => ({
      id,
      pages,
      linksIn: sum(({ from, to }) => to === id && from !== id),
      linksOut: sum(({ from, to }) => from === id && to !== id),
      linksWithin: sum(({ from, to }) => from === id && to === id),
    })),
    edges: flows.flatMap(({ from, to, links }) => (from !== null && to !== null ? { from, to, links } : [])),
  };
}
