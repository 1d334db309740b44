export type { PageAnalysis, PageWords } from './analyse.ts';
export { Analyser } from './analyser.ts';
export { digestOf, standingOf } from './copies.ts';
