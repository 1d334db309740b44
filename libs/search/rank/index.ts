export { LinkList } from './links.ts';
export { bestFirst, pageRank, type Ranked, rankPairs } from './pagerank.ts';
