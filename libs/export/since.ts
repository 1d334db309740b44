// `--since`: the pages that got a new version after a time, or after a change's cursor.
import { KeyTable } from '../base/tables/index.ts';
import type { Since } from '../config/index.ts';
import { ChangeReader } from '../control/changes/index.ts';
import { type CrawlFolder, type LogLine, timeOfLine } from '../storage/index.ts';

export interface Freshness {
  /** The last change that is covered. Undefined for a crawl that lists none. */
  readonly cursor: number | undefined;
  isFresh(line: LogLine): boolean;
}

/** A page that a baseline already had is fetched anew, and is still no new version. */
const isNewAt = (line: LogLine, time: number): boolean => timeOfLine(line) >= time && !(line.original && !line.change);

/** Call it before the records are read, so that no change falls between this export and the next. */
export async function freshnessOf(folder: CrawlFolder, { cursor, time = 0 }: Since): Promise<Freshness> {
  const reader = await ChangeReader.of(folder);
  try {
    await reader.catchUp();
    const last = reader.isRecrawling ? Math.max(reader.versions.lastCursor(), cursor ?? 0) : undefined;
    if (cursor === undefined) return { cursor: last, isFresh: (line) => isNewAt(line, time) };
    const changed = new KeyTable();
    for await (const { after } of reader.changes({ since: { cursor } })) changed.set(BigInt(after.key), 1n);
    // The first round and assets are in no list of changes. A cursor is close to the time of its change.
    const isFresh = (line: LogLine): boolean =>
      changed.get(BigInt(line.key)) !== undefined || (!line.change && isNewAt(line, cursor));
    return { cursor: last, isFresh };
  } finally {
    reader.close();
  }
}
