import { EdgeList, type InLinks } from './links.ts';

const DAMPING = 0.85;
/** When a round moves the ranks by less than this in all, they are within 6e-9 of their limit. */
const TOLERANCE = 1e-9;

export interface RankedNode {
  readonly id: string;
  readonly rank: number;
}

/** Sets each rank from the shares of the nodes that link to it, and returns how far the ranks moved. */
function gather({ starts, sources }: InLinks, shares: Float64Array, floor: number, ranks: Float64Array): number {
  let moved = 0;
  for (let node = 0, at = 0; node < ranks.length; node++) {
    let given = 0;
    for (const end = starts[node + 1] ?? 0; at < end; at++) given += shares[sources[at] ?? 0] ?? 0;
    const rank = floor + DAMPING * given;
    moved += Math.abs(rank - (ranks[node] ?? 0));
    ranks[node] = rank;
  }
  return moved;
}

/** Each node's PageRank. The ranks sum to 1, and a node with no links spreads its rank evenly. */
export function pageRank(nodes: number, links: EdgeList): Float64Array {
  const inLinks = links.byTarget(nodes);
  const degrees = new Uint32Array(nodes);
  for (const source of inLinks.sources) degrees[source] = (degrees[source] ?? 0) + 1;
  const ranks = new Float64Array(nodes).fill(1 / nodes);
  const shares = new Float64Array(nodes);
  for (let moved = 1; moved >= TOLERANCE; ) {
    let dangling = 0;
    for (let node = 0; node < nodes; node++) {
      const degree = degrees[node];
      if (degree) shares[node] = (ranks[node] ?? 0) / degree;
      else dangling += ranks[node] ?? 0;
    }
    moved = gather(inLinks, shares, (1 - DAMPING + DAMPING * dangling) / nodes, ranks);
  }
  return ranks;
}

/** The `top` best nodes, or all for 0. Equal ranks keep the order of their nodes. */
export function bestFirst(ranks: Float64Array, top: number): number[] {
  const least = top > 0 ? (ranks.toSorted().at(-top) ?? 0) : 0;
  const nodes: number[] = [];
  for (let node = 0; node < ranks.length; node++) if ((ranks[node] ?? 0) >= least) nodes.push(node);
  return nodes.sort((a, b) => (ranks[b] ?? 0) - (ranks[a] ?? 0)).slice(0, top || undefined);
}

/** Ranks the graph of `[from, to]` pairs. Every name that occurs is a node. */
export function rankPairs(pairs: Iterable<readonly [string, string]>, top = 0): RankedNode[] {
  const nodes = new Map<string, number>();
  const nodeOf = (name: string): number => {
    if (!nodes.has(name)) nodes.set(name, nodes.size);
    return nodes.get(name) ?? 0;
  };
  const links = new EdgeList();
  for (const [from, to] of pairs) links.add(nodeOf(from), nodeOf(to));
  const names = [...nodes.keys()];
  const ranks = pageRank(names.length, links);
  return bestFirst(ranks, top).map((node) => ({ id: names[node] ?? '', rank: ranks[node] ?? 0 }));
}
