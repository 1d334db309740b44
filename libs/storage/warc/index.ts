export { type HttpMessage, parseHttpResponse, parseRecord, type WarcRecord } from './read.ts';
export {
  digestOf,
  type Exchange,
  exchangeRecords,
  type PackedRecord,
  packRecord,
  type RecordType,
  type Revisit,
  sizeOfRecords,
  type WarcFields,
  warcinfoRecord,
} from './write.ts';
