// How a log line points to its capture's WARC records. A new type of record gets its key in each function here.
import type { PageRecord, WarcPointer } from '../../model/index.ts';
import type { RecordType } from '../warc/index.ts';

export interface PlacedRecord {
  readonly type: RecordType;
  readonly pointer: WarcPointer;
}

export type Pointers = Pick<PageRecord, 'warc' | 'dom' | 'screenshot' | 'resources'>;

/** The keys that a line gains. A request needs none, since it lies just before its response. */
export function pointersTo(records: readonly PlacedRecord[]): Partial<Pointers> {
  const pointers: { -readonly [Key in keyof Pointers]?: Pointers[Key] } = {};
  for (const { type, pointer } of records) {
    if (type === 'response' || type === 'revisit') pointers.warc = pointer;
    else if (type === 'page-resource') pointers.resources = [...(pointers.resources ?? []), pointer];
    else if (type !== 'request') pointers[type] = pointer;
  }
  return pointers;
}

/** All that a line points to in its own crawl. Mending keeps a WARC file up to the last of these. */
export const pointersOf = ({ warc, dom, screenshot, resources = [] }: Pointers): WarcPointer[] =>
  [warc, ...resources, dom, screenshot].filter((pointer) => pointer !== undefined && pointer !== null);

/** The same keys, each pointer replaced. An `isExchange` record has its request before it. */
export async function mapPointers(
  { warc, dom, screenshot, resources }: Pointers,
  replace: (pointer: WarcPointer, isExchange: boolean) => Promise<WarcPointer>,
): Promise<Pointers> {
  const mapped: { -readonly [Key in keyof Pointers]: Pointers[Key] } = { warc: warc && (await replace(warc, true)) };
  for (const each of resources ?? []) mapped.resources = [...(mapped.resources ?? []), await replace(each, true)];
  if (dom) mapped.dom = await replace(dom, false);
  if (screenshot) mapped.screenshot = await replace(screenshot, false);
  return mapped;
}
