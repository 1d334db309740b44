export {
  earlierFolder,
  locateBody,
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
export { readExchange, readRecord } from './exchange.ts';
export { mendFiles } from './mend.ts';
export { ArchiveWriter } from './writer.ts';
