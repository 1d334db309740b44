// The part of `why` that needs no Redis, and so loads no client for it.
export { explainAtRest, firstMet, type Why } from './fate.ts';
