import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { codeOf, messageOf } from '../../base/index.ts';
import type { CrawlFolder, LogLine } from '../../storage/index.ts';
import type { PageAnalysis } from './analyse.ts';

/** A thread runs compiled code, so there are none when the source is run as it is. */
export const canUseThreads = import.meta.url.endsWith('.js');

/** Worker threads that analysis pages. Each starts at its first use, and an idle one keeps no process alive. */
export class AnalysisPool {
  private readonly folder: CrawlFolder;
  private readonly workers: (Worker | undefined)[];

  constructor(folder: CrawlFolder, count: number) {
    this.folder = folder;
    this.workers = Array.from({ length: count }, () => undefined);
  }

  /**
   * One call at a time. Lines are dealt out like cards, since neighbours tend to cost the same; from a store they go in
   * runs, so that each thread fetches blocks of its own.
   */
  async analyse(lines: readonly LogLine[]): Promise<PageAnalysis[]> {
    const count = Math.min(this.workers.length, lines.length);
    const seatOf = (at: number): number => (this.folder.store ? Math.floor((at * count) / lines.length) : at % count);
    const hands = Array.from({ length: count }, (_, seat) => lines.filter((_, at) => seatOf(at) === seat));
    const pending = hands.map((hand, seat) => this.studyAt(seat, hand));
    // An answer that came after a failure would be taken for the next call's.
    await Promise.allSettled(pending);
    const analyses = await Promise.all(pending);
    return lines.map((_, at) => analyses[seatOf(at)]?.shift() as PageAnalysis);
  }

  async close(): Promise<void> {
    await Promise.all(this.workers.map((worker) => worker?.terminate()));
    this.workers.fill(undefined);
  }

  private async studyAt(seat: number, lines: readonly LogLine[]): Promise<PageAnalysis[]> {
    this.workers[seat] ??= new Worker(new URL('thread.js', import.meta.url), {
      workerData: this.folder.path,
      execArgv: [],
    });
    const worker = this.workers[seat];
    try {
      worker.ref();
      worker.postMessage(lines);
      const [analyses] = await once(worker, 'message');
      worker.unref();
      return analyses;
    } catch (error) {
      this.workers[seat] = undefined;
      if (codeOf(error) !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
      if (lines.length === 1) return [{ links: [], error: messageOf(error) }];
      const analyses: PageAnalysis[] = [];
      for (const line of lines) analyses.push(...(await this.studyAt(seat, [line])));
      return analyses;
    }
  }
}
