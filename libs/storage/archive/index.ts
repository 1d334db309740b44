export { earlierFolder, homeOf, readPage, readResponse, type StoredPage } from './body.ts';
export { findRecord, readRecords } from './latest.ts';
export { listLogs, listVoid, readLog, readVoid } from './log.ts';
export { mendFiles } from './mend.ts';
export {
  blankRecord,
  type Capture,
  type EarlierPointer,
  isSuccess,
  type LogKind,
  type LogLine,
  type PageRecord,
  recordOf,
  type Stamp,
  type WarcPointer,
} from './record.ts';
export { ArchiveWriter } from './writer.ts';
