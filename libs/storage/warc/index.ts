export { type HttpMessage, parseHttpResponse, parseRecord, type WarcRecord } from './read.ts';
export {
  digestOf,
  type Exchange,
  exchangeRecords,
  packRecord,
  type Revisit,
  type WarcFields,
  warcinfoRecord,
} from './write.ts';
