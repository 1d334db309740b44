export { Admission } from './admission.ts';
export { builtInChains } from './chains.ts';
export { AUTO_DELAY } from './pacer.ts';
export { RobotsDesk } from './robots-desk.ts';
export { type Kit, takeTurn } from './take-turn.ts';
export type { Hold } from './turn.ts';
export type { Visit } from './visit.ts';
