export { coveringAreas, landingArea, type ScopeKind, seedArea } from './area.ts';
export { compilePattern } from './pattern.ts';
export { type Candidate, judge, type Refusal, type ScopeRule, scopeRules, trapLimits } from './rules.ts';
