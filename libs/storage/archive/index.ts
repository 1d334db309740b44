export { earlierFolder, locateBody, readResponse, readStoredResponse, type StoredResponse } from './body.ts';
export type { Capture } from './capture.ts';
export { mendFiles } from './mend.ts';
export { ArchiveWriter } from './writer.ts';
