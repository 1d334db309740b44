import type { LoggedRecord } from '../../model/index.ts';
import type { LogKind } from '../page-log/index.ts';
import type { PackedRecord } from '../warc/index.ts';

/** What became of one URL, on its way to storage: a log line, and the WARC records that it will point to. */
export interface Capture {
  readonly kind: LogKind;
  readonly key: string;
  readonly record: LoggedRecord;
  /** Stored together and in this order. Empty where no response came. */
  readonly records: readonly PackedRecord[];
}
