/** Reading the page logs. Only this folder knows which leases are void, and which of a URL's lines counts. */
export { type Checkpoint, type LatestLine, LogFollower, type VoidedLine } from './follower.ts';
export {
  FETCHED_KINDS,
  findPosts,
  findRecord,
  findRecords,
  followRecords,
  readRecords,
  scanRecords,
} from './latest.ts';
export { noteCommittedLengths } from './lengths.ts';
export {
  type LeaseStamp,
  type LogKind,
  type LogLine,
  type LogSpan,
  type PlacedLine,
  rankOf,
  recordOf,
  sizeOfSpans,
  timeOfLine,
} from './line.ts';
export { listLogs, readLineAt } from './read.ts';
export { renderedLines } from './rendered.ts';
export { type LineFilter, type LogBatch, type LogOffsets, LogView, type UnsettledLeases } from './view.ts';
export { writeVoidList } from './void-lists.ts';
export { readWaitingList, writeWaitingList } from './waiting.ts';
