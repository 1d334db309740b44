export { earlierFolder, homeOf, readPage, readResponse, type StoredPage } from './body.ts';
export { findRecord, readRecords } from './latest.ts';
export { listLogs, listVoid, readLog, readVoid } from './log.ts';
export { mendFiles } from './mend.ts';
export { type Capture, type LogKind, type LogLine, recordOf, type Stamp } from './record.ts';
export { ArchiveWriter } from './writer.ts';
