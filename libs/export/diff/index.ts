/** What changed between two crawls of the same site, from their folders alone. */
export { type Difference, diffCrawls } from './bytes.ts';
export { type ContentDifference, diffContent } from './content.ts';
