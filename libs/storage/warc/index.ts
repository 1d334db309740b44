export { gunzipChunks, gzipChunks } from './gzip-stream.ts';
export { decodedHead, freshenedHead, type HttpHead, headBytes } from './heads.ts';
export {
  type HttpMessage,
  headersOf,
  isGzipMember,
  openRecord,
  parseHttpResponse,
  parseRecord,
  readRequest,
  type SentRequest,
  type WarcRecord,
} from './read.ts';
export {
  derivedRecord,
  digestOf,
  digestOfChunks,
  type Exchange,
  exchangeRecords,
  type PackedRecord,
  packRecord,
  type RecordType,
  type Revisit,
  repackRecord,
  sizeOfRecords,
  spoolExchange,
  spoolRecord,
  type WarcFields,
  warcinfoRecord,
} from './write.ts';
