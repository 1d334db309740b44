/** A crawl that builds on earlier ones. */
export { baselinesOf, buildOn, dependantsOf, findInBaselines } from './ancestry.ts';
export { conditionsOf, type EarlierResponse, readEarlier } from './earlier-response.ts';
