import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { LogLine } from '../archive/index.ts';
import { codeOf, messageOf } from '../errors/index.ts';
import type { CrawlFolder } from '../folder/index.ts';
import type { Study } from './study.ts';

/** A thread runs compiled code, so there are none when the source is run as it is. */
export const canUseThreads = import.meta.url.endsWith('.js');

/** Worker threads that study pages. Each starts at its first use, and an idle one keeps no process alive. */
export class Threads {
  private readonly folder: CrawlFolder;
  private readonly workers: (Worker | undefined)[];

  constructor(folder: CrawlFolder, count: number) {
    this.folder = folder;
    this.workers = Array.from({ length: count }, () => undefined);
  }

  /** One call at a time. Lines are dealt out like cards, since neighbours tend to cost the same. */
  async study(lines: readonly LogLine[]): Promise<Study[]> {
    const count = Math.min(this.workers.length, lines.length);
    const hands = Array.from({ length: count }, (_, seat) => lines.filter((_, at) => at % count === seat));
    const studies = await Promise.all(hands.map((hand, seat) => this.studyAt(seat, hand)));
    return lines.map((_, at) => studies[at % count]?.[Math.floor(at / count)] as Study);
  }

  async close(): Promise<void> {
    await Promise.all(this.workers.map((worker) => worker?.terminate()));
    this.workers.fill(undefined);
  }

  private async studyAt(seat: number, lines: readonly LogLine[]): Promise<Study[]> {
    this.workers[seat] ??= new Worker(new URL('thread.js', import.meta.url), {
      workerData: this.folder.path,
      execArgv: [],
    });
    const worker = this.workers[seat];
    try {
      worker.ref();
      worker.postMessage(lines);
      const [studies] = await once(worker, 'message');
      worker.unref();
      return studies;
    } catch (error) {
      this.workers[seat] = undefined;
      if (codeOf(error) !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
      if (lines.length === 1) return [{ links: [], error: messageOf(error) }];
      const studies: Study[] = [];
      for (const line of lines) studies.push(...(await this.studyAt(seat, [line])));
      return studies;
    }
  }
}
