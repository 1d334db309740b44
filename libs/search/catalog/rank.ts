import { bestFirst, EdgeList, pageRank, type RankedNode } from '../rank/index.ts';
import type { Sql } from '../tables/index.ts';

/** Rows cross from SQLite as JSON, this many ids at a time: ten times as fast as one by one. */
const STRIDE = 5000;
const NONE = -1;

interface Nodes {
  /** For each node, its id in `urls` or in `areas`. */
  readonly ids: number[];
  /** For each URL's id, the node that a link to it counts for. */
  readonly nodeOf: Int32Array;
}

function eachPair(sql: Sql, size: number, pairs: string, visit: (a: number, b: number) => void): void {
  const query = `WITH pairs (a, b) AS (${pairs}) SELECT json_group_array(a) AS a, json_group_array(b) AS b FROM pairs`;
  for (let from = 0; from < size; from += STRIDE) {
    const { a = '[]', b = '[]' } = sql.row<{ a: string; b: string }>(query, from, from + STRIDE - 1) ?? {};
    const firsts: number[] = JSON.parse(a);
    const seconds: number[] = JSON.parse(b);
    for (let at = 0; at < firsts.length; at++) visit(firsts[at] ?? 0, seconds[at] ?? 0);
  }
}

function readNodes(sql: Sql, size: number, column: 'id' | 'host_area'): Nodes {
  const ids: number[] = [];
  const nodeOfHost = new Map<number, number>();
  const nodeOf = new Int32Array(size).fill(NONE);
  const pages = `SELECT id, ${column} FROM pages JOIN urls USING (id) WHERE id BETWEEN ? AND ? AND status BETWEEN 200 AND 299`;
  eachPair(sql, size, pages, (page, id) => {
    const node = nodeOfHost.get(id) ?? ids.length;
    if (node === ids.length) ids.push(id);
    if (column === 'host_area') nodeOfHost.set(id, node);
    nodeOf[page] = node;
  });
  return { ids, nodeOf };
}

/** A redirect takes the node at the end of its chain. One that loops or ends nowhere has none. */
function resolveRedirects(sql: Sql, nodeOf: Int32Array): void {
  const next = new Int32Array(nodeOf.length);
  const redirects = 'SELECT id, redirect FROM pages WHERE redirect BETWEEN ? AND ?';
  eachPair(sql, nodeOf.length, redirects, (id, target) => {
    next[id] = target;
  });
  for (let id = 0; id < next.length; id++) {
    const chain: number[] = [];
    let end = id;
    for (let target = next[end]; target; target = next[end]) {
      chain.push(end);
      next[end] = 0;
      end = target;
    }
    for (const hop of chain) nodeOf[hop] = nodeOf[end] ?? NONE;
  }
}

export function rankGraph(sql: Sql, graph: 'pages' | 'hosts', top: number): RankedNode[] {
  const size = (sql.value<number>('SELECT max(id) FROM urls') ?? 0) + 1;
  const { ids, nodeOf } = readNodes(sql, size, graph === 'pages' ? 'id' : 'host_area');
  resolveRedirects(sql, nodeOf);
  const links = new EdgeList();
  eachPair(sql, size, 'SELECT source, target FROM links WHERE source BETWEEN ? AND ?', (source, target) => {
    const from = nodeOf[source] ?? NONE;
    const to = nodeOf[target] ?? NONE;
    if (from !== NONE && to !== NONE) links.add(from, to);
  });
  const ranks = pageRank(ids.length, links);
  const best = bestFirst(ranks, top);
  const name = graph === 'pages' ? 'SELECT url FROM urls WHERE id = value' : 'SELECT name FROM areas WHERE id = value';
  const names = `SELECT json_group_array((${name})) FROM json_each(?)`;
  const ranked: RankedNode[] = [];
  for (let from = 0; from < best.length; from += STRIDE) {
    const nodes = best.slice(from, from + STRIDE);
    const named: string[] = JSON.parse(sql.value(names, JSON.stringify(nodes.map((node) => ids[node]))) ?? '[]');
    for (const [at, node] of nodes.entries()) ranked.push({ id: named[at] ?? '', rank: ranks[node] ?? 0 });
  }
  return ranked;
}
