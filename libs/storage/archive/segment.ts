import { basename } from 'node:path';
import type { Bytes } from '../../base/bytes/index.ts';
import type { LeaseStamp } from '../page-log/index.ts';
import { warcinfoRecord } from '../warc/index.ts';
import type { Capture } from './capture.ts';
import { type PlacedRecord, pointersTo } from './pointers.ts';

export interface WriterSettings {
  /** Names the files. No two writers share it, so a file has one writer. */
  readonly writer: string;
  readonly compress: boolean;
  readonly software: string;
  readonly rotateBytes?: number;
}

/** What one turn stores. */
export interface TurnCaptures {
  readonly captures: readonly Capture[];
  readonly stamp: LeaseStamp;
}

/** Where flushes go: to files that grow, or to objects. */
export interface Sink {
  /** Resolves when the next flush should start. `batches` grows meanwhile, and `grown` is called when it does. */
  gather?(batches: readonly TurnCaptures[]): Promise<void>;
  grown?(): void;
  /** Resolves once the batches are durable, with a name for the page log that grew. */
  flush(batches: readonly TurnCaptures[]): Promise<string>;
  close?(): Promise<void>;
}

export const warcFileOf = (name: string, { compress }: WriterSettings): string =>
  `warc/${name}.warc${compress ? '.gz' : ''}`;

/** The bytes that these batches add to a WARC file of that size, and the log lines that point at them. */
export function layOut(
  batches: readonly TurnCaptures[],
  warc: { readonly file: string; readonly size: number },
  { compress, software }: WriterSettings,
  crawl: string,
): { parts: Bytes[]; lines: string } {
  const parts: Bytes[] =
    warc.size === 0 ? [warcinfoRecord(basename(warc.file), { software, isPartOf: crawl }, compress)] : [];
  let offset = warc.size + (parts[0]?.length ?? 0);
  let lines = '';
  for (const { captures, stamp } of batches) {
    for (const { kind, key, record, records } of captures) {
      const placed: PlacedRecord[] = [];
      for (const { type, bytes } of records) {
        placed.push({ type, pointer: { file: warc.file, offset, length: bytes.length } });
        parts.push(bytes);
        offset += bytes.length;
      }
      lines += `${JSON.stringify({ kind, key, ...stamp, ...record, ...pointersTo(placed) })}\n`;
    }
  }
  return { parts, lines };
}
