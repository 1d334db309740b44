export { Attendance } from './attendance.ts';
export { type Crawl, crawlOn, termsOf } from './crawl.ts';
export { feedFrontier, feedsOf } from './feed.ts';
export { type Service, serveCrawls } from './serve.ts';
export { type HostStatus, hostStatus, readStatus, type Status } from './status.ts';
export { addSeeds, changeOptions, retryFailures } from './steer.ts';
export { dismiss, markAbandoned, upkeep } from './upkeep.ts';
export { announceStore, findFiles } from './whereabouts.ts';
export { explain, type Why } from './why.ts';
