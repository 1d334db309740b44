// Where the nodes of a link graph go. The same graph always gets the same picture.
import { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } from 'd3-force';
import type { ApiGraph } from '../../schemas.ts';

const EDGES_PER_NODE = 4;
/** The room that a node needs with its label, in square pixels. */
const NODE_ROOM = 13_000;
const MARGIN = { x: 70, y: 56 } as const;

export interface PlacedNode {
  readonly id: string;
  readonly pages: number;
  readonly radius: number;
  x: number;
  y: number;
}

export interface PlacedEdge {
  readonly source: PlacedNode;
  readonly target: PlacedNode;
  readonly links: number;
  /** From 0 to 1, against the heaviest. */
  readonly weight: number;
}

/** Spreads the nodes over `size`, less a margin for their labels. */
function fit(placedNodes: readonly PlacedNode[], axis: 'x' | 'y', size: number): void {
  const places = placedNodes.map((node) => node[axis]);
  const least = Math.min(...places);
  const most = Math.max(...places);
  const scale = Math.min(2.5, (size - 2 * MARGIN[axis]) / Math.max(1, most - least));
  for (const node of placedNodes) node[axis] = size / 2 + (node[axis] - (least + most) / 2) * scale;
}

/** It places as many of the nodes as have room. All links would be a blot, so it keeps the heaviest of all and of each node. */
export function layOutGraph(
  graph: ApiGraph,
  width: number,
  height: number,
): { placedNodes: PlacedNode[]; placedEdges: PlacedEdge[] } {
  const nodes = graph.nodes.slice(0, Math.floor((width * height) / NODE_ROOM));
  const most = Math.max(...nodes.map(({ pages }) => pages));
  const largest = Math.min(30, Math.sqrt((width * height) / nodes.length) / 6);
  const placedNodes = nodes.map((node) => ({
    ...node,
    radius: 4 + largest * Math.sqrt(node.pages / most),
    x: NaN,
    y: NaN,
  }));
  const byId = new Map(placedNodes.map((node) => [node.id, node]));
  const between = graph.edges.filter(({ from, to }) => from !== to && byId.has(from) && byId.has(to));
  const heaviest = new Set(nodes.map(({ id }) => between.find(({ from, to }) => from === id || to === id)));
  const kept = between.filter((edge, at) => at < EDGES_PER_NODE * nodes.length || heaviest.has(edge));
  const placedEdges = kept.flatMap(({ from, to, links }) => {
    const source = byId.get(from);
    const target = byId.get(to);
    return source && target ? { source, target, links, weight: Math.sqrt(links / (kept[0]?.links ?? 1)) } : [];
  });
  forceSimulation(placedNodes)
    .force('link', forceLink(placedEdges).distance(130))
    .force('charge', forceManyBody().strength(-600))
    .force('room', forceCollide<PlacedNode>(({ radius }) => radius + 30).iterations(3))
    .force('x', forceX().strength((0.1 * height) / width))
    .force('y', forceY().strength((0.1 * width) / height))
    .stop()
    .tick(300);
  fit(placedNodes, 'x', width);
  fit(placedNodes, 'y', height);
  return { placedNodes, placedEdges };
}

/** A slight curve, so that the two directions do not overlap, which ends at the target's rim. */
export function curveOf({ source, target }: PlacedEdge): string {
  const dx = target.x - source.x;
  const dy = target.y - source.y;
  const x = source.x + dx / 2 - dy / 8;
  const y = source.y + dy / 2 + dx / 8;
  const back = (target.radius + 5) / Math.max(1, Math.hypot(target.x - x, target.y - y));
  return `M${source.x} ${source.y}Q${x} ${y} ${target.x + (x - target.x) * back} ${target.y + (y - target.y) * back}`;
}
