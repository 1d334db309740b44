/** A crawl's broken links, from its folder alone. */
export { type BrokenTarget, brokenTargets } from './by-target.ts';
export { brokenLinks } from './check.ts';
export type { BrokenLink } from './verdict.ts';
