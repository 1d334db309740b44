import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { ApiGraph } from '../../schemas.ts';
import { linkTo } from '../address.ts';
import { crawlPath } from '../api.ts';
import { useFollowed } from '../loading.ts';
import { Await, Card, Empty } from '../parts/blocks.tsx';
import { curveOf, layOutGraph, type PlacedEdge, type PlacedNode } from '../parts/graph-layout.ts';
import { formatCount, plural, readable } from '../parts/labels.tsx';
import { type Column, Table } from '../parts/table.tsx';
import type { FolderProps } from './view.ts';

const HEIGHT = 560;
/** A hidden element has no width, and nothing can be laid out in none. */
const MIN_WIDTH = 240;
const LISTED = 40;
/** Each new graph moves every node. */
const FOLLOWING = { followMs: 5000 };

interface Props {
  readonly graph: ApiGraph;
  /** Where a node leads, if anywhere. */
  readonly linkOf: (id: string) => string | undefined;
}

const shortened = (text: string): string => (text.length > 24 ? `${text.slice(0, 23)}…` : text);

function Picture({ graph, linkOf }: Props): VNode {
  const holder = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(800);
  const [chosen, choose] = useState<PlacedNode | undefined>(undefined);
  useLayoutEffect(() => {
    const sizes = new ResizeObserver(([entry]) => entry && setWidth(Math.max(MIN_WIDTH, entry.contentRect.width)));
    if (holder.current) sizes.observe(holder.current);
    return () => sizes.disconnect();
  }, []);
  const { placedNodes, placedEdges } = useMemo(() => layOutGraph(graph, width, HEIGHT), [graph, width]);
  const lit = placedEdges.filter(({ source, target }) => source === chosen || target === chosen);
  const isNear = (node: PlacedNode): boolean => lit.some(({ source, target }) => source === node || target === node);
  const classOf = (edge: PlacedEdge): string => {
    if (!chosen) return 'edge';
    return lit.includes(edge) ? 'edge lit' : 'edge dim';
  };
  return (
    <div ref={holder} class="graph">
      <svg
        viewBox={`0 0 ${width} ${HEIGHT}`}
        height={HEIGHT}
        aria-label="The link graph. The table below has its figures."
      >
        <marker
          id="tip"
          viewBox="0 0 8 8"
          refX="4"
          refY="4"
          markerWidth="8"
          markerHeight="8"
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path d="M0 0L8 4L0 8z" />
        </marker>
        {placedEdges.map((edge) => (
          <path
            key={`${edge.source.id} ${edge.target.id}`}
            class={classOf(edge)}
            d={curveOf(edge)}
            stroke-width={0.75 + 2.5 * edge.weight}
            marker-end="url(#tip)"
          />
        ))}
        {placedNodes.map((node) => (
          <a
            key={node.id}
            href={linkOf(node.id)}
            class={chosen && chosen !== node && !isNear(node) ? 'dim' : undefined}
            onPointerEnter={() => choose(node)}
            onPointerLeave={() => choose(undefined)}
            onFocus={() => choose(node)}
            onBlur={() => choose(undefined)}
          >
            <title>{`${readable(node.id)}: ${plural(node.pages, 'page')}`}</title>
            <circle cx={node.x} cy={node.y} r={node.radius} />
            <text x={node.x} y={node.y + node.radius + 14}>
              {shortened(readable(node.id))}
            </text>
          </a>
        ))}
      </svg>
    </div>
  );
}

function Figures({ graph: { nodes }, linkOf }: Props): VNode {
  const columns: Column<ApiGraph['nodes'][number]>[] = [
    [
      'Name',
      ({ id }) => (
        <a class="page-link url" href={linkOf(id)}>
          {readable(id)}
        </a>
      ),
      'main',
    ],
    ['Pages', ({ pages }) => formatCount(pages), 'number'],
    ['Links in', ({ linksIn }) => formatCount(linksIn), 'number'],
    ['Links out', ({ linksOut }) => formatCount(linksOut), 'number'],
    ['Within', ({ linksWithin }) => formatCount(linksWithin), 'number minor'],
  ];
  return <Table rows={nodes} columns={columns} keyOf={({ id }) => id} />;
}

export function LinkGraph({ name, query }: FolderProps): VNode {
  const hosts = useFollowed<ApiGraph>(crawlPath(name, 'graph', { limit: LISTED }), FOLLOWING);
  const [first, second] = hosts.data?.nodes ?? [];
  // One host would be one dot, so its sections are shown.
  const host = query.host ?? (second ? undefined : first?.id);
  const sections = useFollowed<ApiGraph>(host && crawlPath(name, 'graph', { host, limit: LISTED }), FOLLOWING);
  const linkOf = (id: string): string | undefined => (host ? undefined : linkTo(name, 'graph', { host: id }));
  const back = (
    <a class="button" href={linkTo(name, 'graph')}>
      All hosts
    </a>
  );
  const drawn = (graph: ApiGraph): VNode => (
    <>
      <p class="help">
        The largest, sized by their pages, with the heaviest links among them. A link counts where its redirects end.
        {!host && ' Choose a host to see its sections.'}
      </p>
      <Picture {...{ graph, linkOf }} />
      <Figures {...{ graph, linkOf }} />
    </>
  );
  return (
    <Card title={host ? `Links between the sections of ${host}` : 'Links between hosts'} aside={host && second && back}>
      <Await loaded={host ? sections : hosts}>
        {(graph) => (graph.nodes.length > 0 ? drawn(graph) : <Empty title="No pages to draw yet" />)}
      </Await>
    </Card>
  );
}
