import { StringTable } from '../../base/tables/index.ts';
import { diffVersions } from '../../control/changes/index.ts';
import type { Comparison } from '../../recrawl/compare/index.ts';
import { type CrawlFolder, type LogLine, readRecords } from '../../storage/index.ts';
import type { Difference } from './bytes.ts';

export interface ContentDifference extends Pick<Difference, 'change' | 'url'> {
  /** Null where a version cannot be read. A page whose bytes differ then counts as changed. */
  readonly diff: string | null;
}

/** Of the pages whose bytes differ, keeps those whose compared text does. They come after the added ones. */
export async function* diffContent(
  differences: AsyncIterable<Difference>,
  { earlier, later }: { readonly earlier: CrawlFolder; readonly later: CrawlFolder },
  comparison: Comparison,
): AsyncGenerator<ContentDifference> {
  /** Null for a page that is gone. */
  const laterLines = new StringTable<LogLine | null>();
  for await (const { change, url, key, after } of differences) {
    if (change === 'unknown') yield { change, url, diff: null };
    else if (change === 'added')
      yield { change, url, diff: await diffVersions(undefined, after && { folder: later, record: after }, comparison) };
    else laterLines.set(key, after ?? null);
  }
  for await (const record of readRecords(earlier)) {
    const after = laterLines.get(record.key);
    if (after === undefined) continue;
    const diff = await diffVersions(
      { folder: earlier, record },
      after ? { folder: later, record: after } : undefined,
      comparison,
    );
    if (!after || diff !== '') yield { change: after ? 'changed' : 'gone', url: record.url, diff };
  }
  laterLines.close();
}
