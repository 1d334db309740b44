// A continuous crawl's changes and versions, with their diffs.
import { LRUCache } from 'lru-cache';
import { parseSince } from '../../../libs/config/index.ts';
import { ChangeReader, reportWithoutDiff } from '../../../libs/control/changes/index.ts';
import type { PageRecord } from '../../../libs/model/index.ts';
import { type CrawlFolder, takeDamage } from '../../../libs/storage/index.ts';

/** The views ask again every few seconds, and a diff reads two pages. The size is in characters. */
const diffs = new LRUCache<string, string>({ maxSize: 4_000_000, sizeCalculation: (diff) => diff.length + 200 });

async function keptDiff(
  { folder, settings }: ChangeReader,
  after: PageRecord,
  make: () => Promise<string | null>,
): Promise<string | null> {
  const { compareField, compareSelector, compareIgnore } = settings;
  const key = JSON.stringify([
    folder.id,
    after.url,
    after.post,
    after.fetchedAt,
    compareField,
    compareSelector,
    compareIgnore.map(String),
  ]);
  const diff = diffs.get(key) ?? (await make());
  if (diff !== null) diffs.set(key, diff);
  return diff;
}

interface OnRedis {
  readonly redis: string | undefined;
}

interface HistoryQuery extends OnRedis {
  readonly url: string;
  readonly limit: number;
  readonly offset: number;
}

interface ChangesQuery extends OnRedis {
  readonly since?: string | undefined;
  readonly before?: number | undefined;
  readonly order: 'oldest' | 'newest';
  readonly limit: number;
}

/** A version that cannot be read shows as a diff of null. */
async function withReader<T>(
  folder: CrawlFolder,
  redis: string | undefined,
  use: (reader: ChangeReader) => Promise<T>,
): Promise<T> {
  const reader = await ChangeReader.of(folder);
  try {
    // Only a crawl with a store can have its coordinator's folder elsewhere.
    await reader.catchUp({ redis: folder.store && redis });
    return await use(reader);
  } finally {
    reader.close();
    takeDamage(folder);
  }
}

export const changes = (folder: CrawlFolder, { since, before, order, limit, redis }: ChangesQuery) =>
  withReader(folder, redis, async (reader) => {
    const { cursor: after, time } = since === undefined ? {} : parseSince(since);
    const found = reader.versions.changes({ after, before, since: time, newestFirst: order === 'newest', limit });
    const reports = [];
    for (const change of found) {
      const title = (change.change === 'gone' ? change.before : change.after)?.title ?? null;
      const diff = await keptDiff(reader, change.after, async () => (await reader.report(change)).diff);
      reports.push({ ...reportWithoutDiff(change), title, diff });
    }
    return reports;
  });

/** The newest versions first, each with how it differs from the one before it. */
export const history = (folder: CrawlFolder, { url, limit, offset, redis }: HistoryQuery) =>
  withReader(folder, redis, async (reader) => {
    const { versions, nextVisit } = await reader.history(url);
    const newestFirst = versions.toReversed();
    const shown = [];
    for (const [at, record] of newestFirst.slice(offset, offset + limit).entries()) {
      const earlier = newestFirst[offset + at + 1];
      shown.push({ record, diff: earlier ? await keptDiff(reader, record, () => reader.diff(earlier, record)) : null });
    }
    return { total: versions.length, versions: shown, nextVisit };
  });
