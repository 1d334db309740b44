export { earlierFolder, homeOf, readResponse, readStoredResponse, type StoredResponse } from './body.ts';
export { findRecord, readRecords } from './latest.ts';
export { listLogs, listVoid, readLog, readVoid } from './log.ts';
export { mendFiles } from './mend.ts';
export { type Capture, type LeaseStamp, type LogKind, type LogLine, recordOf } from './record.ts';
export { ArchiveWriter } from './writer.ts';
