export { coordinate, type Ending, type Watcher } from './coordinator.ts';
export { type Cleanups, reportOutages, type Started, startCrawl } from './start.ts';
export { type Assignment, Crew, type FromChild, type ToChild } from './supervisor.ts';
