export {
  type ContentCut,
  earlierFolder,
  locateBody,
  RESOURCE_CUT,
  readCheckedMessage,
  readDerived,
  readResponse,
  readStoredMessage,
  readStoredResponse,
  type StoredResponse,
  storedBytes,
  streamContent,
  UndecodableBody,
} from './body.ts';
export type { Capture } from './capture.ts';
export { type CopiedExchange, readExchange, readRecord } from './exchange.ts';
export { archiveFilesOf } from './files.ts';
export { mendFiles } from './mend.ts';
export { ArchiveWriter } from './writer.ts';
