export { gunzipChunks, gzipChunks } from './gzip-stream.ts';
export { type HttpMessage, isGzipMember, openRecord, parseHttpResponse, parseRecord, type WarcRecord } from './read.ts';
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
  sizeOfRecords,
  spoolExchange,
  spoolRecord,
  type WarcFields,
  warcinfoRecord,
} from './write.ts';
