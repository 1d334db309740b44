export { coveringAreas, isCoveredBy, landingArea, type ScopeKind, seedArea } from './area.ts';
export { type BandRule, bandRule, inItsBand } from './order.ts';
export { compilePattern, compilePatterns } from './pattern.ts';
export { compileRoute, type Parts, percentDecoded, type Route } from './route.ts';
export { dropRule, isOrdinaryLink, judge, MAX_POST_BYTES, type ScopeRule, scopeRules, URL_LIMITS } from './rules.ts';
export { shapeOf } from './shape.ts';
export { patternOfShape } from './shape-pattern.ts';
