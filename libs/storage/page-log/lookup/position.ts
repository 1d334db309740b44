// How far the look-up index has got, and what it has yet to take in.
import { fingerprint } from '../../../model/index.ts';
import type { CrawlFolder, StoredFile } from '../../folder/index.ts';
import type { Sql } from '../../sqlite/index.ts';
import type { LogLine, LogSpan } from '../line.ts';
import { assumeListed } from '../state.ts';
import type { LogView } from '../view.ts';

/** Asking a store for one more object takes about as long as parsing this much. */
const BYTES_AN_OBJECT = 32_000;

/** The key under which the POSTs to a URL are found. */
export const postsKeyOf = (url: string): string => String(~BigInt(fingerprint(url)));

export const lookupKeysOf = ({ key, url, post }: LogLine): string[] => (post ? [key, postsKeyOf(url)] : [key]);

export interface LookupPosition {
  /** Undefined while there is no index. */
  readonly epoch?: string;
  /** Of the compaction whose replaced logs it has forgotten. */
  readonly generation?: number;
  /** For each log, the length that is indexed. */
  readonly offsets: ReadonlyMap<string, number>;
}

export const NO_POSITION: LookupPosition = { offsets: new Map() };

/** Read it before taking a view, so that it is never ahead of that. */
export function readPosition(sql: Sql, folder: CrawlFolder): LookupPosition {
  const state = sql.row<{ epoch: string; generation: number }>('SELECT epoch, generation FROM state');
  const query =
    'SELECT json_group_array(json_array(file, offset, modified_at)) FROM (SELECT * FROM logs ORDER BY file)';
  const rows: [file: string, offset: number, modifiedAt: number][] = JSON.parse(sql.value(query) ?? '[]');
  const objects = (): StoredFile[] =>
    rows.filter(([file]) => file.startsWith('log/')).map(([file, size, modifiedAt]) => ({ file, size, modifiedAt }));
  assumeListed(folder, state?.generation ?? 0, objects);
  return { ...state, offsets: new Map(rows.map(([file, offset]) => [file, offset])) };
}

/** The ends of the logs that the index lacks. */
export const unindexedSpans = (view: LogView, { offsets }: LookupPosition): LogSpan[] =>
  view.logs
    .map(({ file, size }) => view.unabsorbed({ file, start: offsets.get(file) ?? 0, end: size }))
    .filter(({ start, end }) => start < end);

/** What reading the spans costs, in bytes. */
export const costOf = (folder: CrawlFolder, spans: readonly LogSpan[]): number =>
  spans.reduce((sum, { start, end }) => sum + end - start + (folder.store ? BYTES_AN_OBJECT : 0), 0);
