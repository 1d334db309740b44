/** A crawl that builds on earlier ones. */
export { baselinesOf, buildOn, dependantsOf, findInBaselines, neededBaselinesOf, noteDetached } from './ancestry.ts';
export { conditionsOf, type EarlierResponse, readEarlier } from './earlier-response.ts';
