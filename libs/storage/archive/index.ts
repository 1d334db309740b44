export { findRecord, readRecords } from '../page-log/latest.ts';
export { listLogs, listVoid, readLog, readVoid } from '../page-log/read.ts';
export { earlierFolder, homeOf, readResponse, readStoredResponse, type StoredResponse } from './body.ts';
export { type Capture, type LeaseStamp, type LogKind, type LogLine, recordOf } from './capture.ts';
export { mendFiles } from './mend.ts';
export { ArchiveWriter } from './writer.ts';
