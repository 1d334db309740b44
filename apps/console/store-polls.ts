// A listing of a store costs time and money, so what is polled is kept for as long as the crawl stands still.
import { LRUCache } from 'lru-cache';
import type { CrawlFolder } from '../../libs/storage/index.ts';
import type { Crawls } from './crawls.ts';
import { indexStampOf } from './reader/kept-answers.ts';

/** While a crawl moves, an answer is this old at most. */
const MOVING_MS = 30_000;

interface Kept {
  readonly at: number;
  readonly state: string | undefined;
  readonly progress: string;
  readonly answer: Promise<unknown>;
}

export class StorePolls {
  private readonly crawls: Crawls;
  private readonly kept = new LRUCache<string, Kept>({ max: 1000 });

  constructor(crawls: Crawls) {
    this.crawls = crawls;
  }

  /** The answer of `read`, which for a crawl on a disk is always fresh. */
  async answer<T>(folder: CrawlFolder, question: string, read: () => Promise<T>): Promise<T> {
    if (!folder.store) return read();
    const { state, fetched, failed, skipped } = (await this.crawls.status(folder.name).catch(() => undefined)) ?? {};
    const progress = [fetched, failed, skipped, await indexStampOf(folder)].join();
    const key = `${folder.id} ${folder.name} ${question}`;
    const kept = this.kept.get(key);
    if (kept && kept.state === state && (kept.progress === progress || performance.now() - kept.at < MOVING_MS)) {
      return kept.answer as Promise<T>;
    }
    const answer = read();
    this.kept.set(key, { at: performance.now(), state, progress, answer });
    answer.catch(() => this.kept.delete(key));
    return answer;
  }
}
