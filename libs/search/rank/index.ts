export { EdgeList } from './links.ts';
export { bestFirst, pageRank, type RankedNode, rankPairs } from './pagerank.ts';
