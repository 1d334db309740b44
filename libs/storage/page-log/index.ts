/** Reading the page logs. Only this folder knows which leases are void, and which of a URL's lines counts. */
export { generationOf, readCompaction } from './compacted.ts';
export { type Checkpoint, type LatestLine, LogFollower, type VoidedLine } from './follower.ts';
export {
  FETCHED_KINDS,
  findLines,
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
export { updateLookup } from './lookup/index.ts';
export { readLineAt } from './read.ts';
export { renderedLines } from './rendered.ts';
export { listLogs, type UnsettledLeases } from './state.ts';
export { type LineFilter, type LogBatch, type LogOffsets, LogView } from './view.ts';
export { writeVoidList } from './void-lists.ts';
export { readWaitingList, writeWaitingList } from './waiting.ts';
