// How a log line points to its capture's WARC records. A new type of record gets its key in both functions here.
import type { PageRecord, WarcPointer } from '../../model/index.ts';
import type { RecordType } from '../warc/index.ts';

export interface PlacedRecord {
  readonly type: RecordType;
  readonly pointer: WarcPointer;
}

type Pointers = Pick<PageRecord, 'warc'>;

/** The keys that a line gains. A request needs none, since it lies just before its response. */
export function pointersTo(records: readonly PlacedRecord[]): Partial<Pointers> {
  const response = records.find(({ type }) => type === 'response' || type === 'revisit');
  return response ? { warc: response.pointer } : {};
}

/** All that a line points to in its own crawl. Mending keeps a WARC file up to the last of these. */
export const pointersOf = ({ warc }: Pointers): WarcPointer[] => (warc ? [warc] : []);
