/** `lookup.sqlite`: where in the logs each URL's lines are. It decides nothing, and can be deleted at any time. */
export { locate } from './locate.ts';
export { costOf, NO_POSITION, postsKeyOf, unindexedSpans } from './position.ts';
export { addToLookup, updateLookup } from './update.ts';
