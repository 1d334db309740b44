// Answers that take a reading of a whole crawl. One is kept for as long as the files that it came from are the same.
import { stat } from 'node:fs/promises';
import { LRUCache } from 'lru-cache';
import { type CrawlFolder, LogView } from '../../../libs/storage/index.ts';

/** While a crawl runs, a slow answer is kept this many times as long as it took, which bounds its share of a core. */
const KEPT_FOR = 20;
const SLOW_MS = 250;
const INDEX_FILES = ['index.sqlite', 'index.sqlite-wal'];

export interface Freshness {
  /** The crawl is running, so its files never stay the same, and a recent answer will do. */
  readonly mayBeOld: boolean;
}

interface Kept {
  readonly stamp: string;
  readonly answer: Promise<unknown>;
  recentUntil: number;
}

const kept = new LRUCache<string, Kept>({ max: 20 });

/** Changes whenever the index is written to. */
export async function indexStampOf(folder: CrawlFolder): Promise<string> {
  const files = await Promise.all(INDEX_FILES.map((file) => stat(folder.pathOf(file)).catch(() => undefined)));
  return files.map((file) => (file?.size ? file.mtimeMs : 0)).join();
}

/** Changes whenever the records that count may have. Seeds, options and the list of what waits have a part in that. */
export async function logStampOf(folder: CrawlFolder): Promise<string> {
  const { logs, voidLeases } = await LogView.of(folder);
  const others = await Promise.all([folder.list('waiting'), folder.list('seeds'), folder.text('crawl.yaml')]);
  return JSON.stringify([logs, voidLeases.size, others]);
}

export async function keptAnswer<T>(
  folder: CrawlFolder,
  { question, stamp, mayBeOld }: Freshness & { readonly question: string; readonly stamp: string },
  work: () => Promise<T>,
): Promise<T> {
  const key = `${folder.id} ${folder.path} ${question}`;
  const startedAt = performance.now();
  const known = kept.get(key);
  if (known && (known.stamp === stamp || (mayBeOld && startedAt < known.recentUntil)))
    return known.answer as Promise<T>;
  const answer = work();
  const fresh: Kept = { stamp, answer, recentUntil: Infinity };
  kept.set(key, fresh);
  answer.then(
    () => {
      const tookMs = performance.now() - startedAt;
      fresh.recentUntil = tookMs > SLOW_MS ? performance.now() + tookMs * KEPT_FOR : 0;
    },
    () => kept.delete(key),
  );
  return answer;
}
