export { type CrawlEnding, type CrawlListener, coordinate } from './coordinator.ts';
export { checkStart } from './request.ts';
export { standInForCoordinators } from './stand-in.ts';
export { type Cleanups, cleanUp, reportOutages, type StartedCrawl, startCrawl } from './start.ts';
export { type Assignment, type FromChild, type Stage, Supervisor, type ToChild } from './supervisor.ts';
