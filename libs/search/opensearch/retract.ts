// Indexers send committed lines alone. Void ones still get in through a rebuild, which has no Redis to ask, or when
// Redis loses a commit.
import { type CrawlFolder, findRecords, type LogLine } from '../../storage/index.ts';
import type { CrawlIndexes } from './indexes.ts';
import type { Change } from './writer.ts';

const MAX_AT_ONCE = 10_000;

async function versionsOf(indexes: CrawlIndexes, leases: readonly string[]): Promise<Map<string, number>> {
  const { connection, pages, state } = indexes;
  await indexes.refresh();
  const body = { query: { terms: { lease: [...leases] } }, size: MAX_AT_ONCE, version: true, _source: false };
  const { hits } = await connection.ask<{ hits: { hits: { _id: string; _version: number }[] } }>((client) =>
    client.search({ index: [pages, state], allow_partial_search_results: false, body }),
  );
  return new Map(hits.hits.map(({ _id, _version }) => [_id, _version]));
}

/** Changes that replace what these leases left in the index by what counts now. Each list must be written before the next is asked for. */
export async function* retractionsFor(
  folder: CrawlFolder,
  indexes: CrawlIndexes,
  voidLeases: readonly string[],
): AsyncGenerator<Change[]> {
  for (let from = 0; from < voidLeases.length; ) {
    const versions = await versionsOf(indexes, voidLeases.slice(from, from + MAX_AT_ONCE));
    if (versions.size > 0) {
      const lines = new Map<string, LogLine>();
      for await (const line of findRecords(folder, new Set(versions.keys()))) lines.set(line.key, line);
      yield [...versions].map(([key, version]) => ({ key, version: version + 1, line: lines.get(key) }));
    }
    if (versions.size < MAX_AT_ONCE) from += MAX_AT_ONCE;
  }
}
