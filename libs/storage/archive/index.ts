export { findRecord, readRecords } from '../page-log/latest.ts';
export { listLogs, readLog, readVoid, writeVoidList } from '../page-log/read.ts';
export { earlierFolder, locateBody, readResponse, readStoredResponse, type StoredResponse } from './body.ts';
export { type Capture, type LeaseStamp, type LogKind, type LogLine, recordOf } from './capture.ts';
export { mendFiles } from './mend.ts';
export { ArchiveWriter } from './writer.ts';
