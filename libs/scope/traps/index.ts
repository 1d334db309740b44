// Learns which of a host's URLs give nothing new. Pure: the caller brings what is stored, and stores what changed.
export { type TrapVerdict, verdictOf } from './evidence.ts';
export { Examiner, type MarkLookup } from './examiner.ts';
export { TrapLearner } from './learner.ts';
export { TrapLedger } from './ledger.ts';
export type { FetchedPage } from './marks.ts';
export { SpotChecks } from './spot-checks.ts';
