import type { Tinypool } from 'tinypool';
import { codeOf, messageOf } from '../../base/index.ts';
import type { CrawlFolder, LogLine } from '../../storage/index.ts';
import { analysePages, type ExtraPart, type PageAnalysis } from './analyse.ts';
import type { AnalysisTask } from './thread.ts';

/** A thread runs compiled code, so there are none when the source is run as it is. */
export const canUseThreads = import.meta.url.endsWith('.js');

async function startPool(threads: number): Promise<Tinypool> {
  const { Tinypool } = await import('tinypool');
  const pool = new Tinypool({
    filename: new URL('thread.js', import.meta.url).href,
    minThreads: threads,
    maxThreads: threads,
    execArgv: [],
    // A thread that waits in Atomics.wait does not notice when a store closes its idle connections.
    useAtomics: false,
  });
  // The pool reports here a thread that died while idle, and replaces it. No page is affected.
  return pool.on('error', () => {});
}

/** Threads that analyse pages. They start at the first use, and keep no process alive while they are idle. */
export class AnalysisPool {
  private readonly folder: CrawlFolder;
  private readonly threads: number;
  private readonly extra: ExtraPart;
  private pool: Promise<Tinypool> | undefined;

  constructor(folder: CrawlFolder, threads: number, extra: ExtraPart) {
    this.folder = folder;
    this.extra = extra;
    this.threads = threads;
  }

  /** An analysis for each line, in order. */
  async analyse(lines: readonly LogLine[]): Promise<PageAnalysis[]> {
    const count = Math.min(this.threads, lines.length);
    // Neighbours tend to cost the same, so they go to different threads. In a store they share a block, which only
    // one thread should fetch.
    const shareOf = (at: number): number => (this.folder.store ? Math.floor((at * count) / lines.length) : at % count);
    const shares = Array.from({ length: count }, (_, share) => lines.filter((_, at) => shareOf(at) === share));
    const analyses = await Promise.all(shares.map((share) => this.run(share)));
    return lines.map((_, at) => analyses[shareOf(at)]?.shift() as PageAnalysis);
  }

  async close(): Promise<void> {
    await (await this.pool)?.destroy();
  }

  private async run(lines: readonly LogLine[]): Promise<PageAnalysis[]> {
    this.pool ??= startPool(this.threads);
    const pool = await this.pool;
    const task: AnalysisTask = { folderPath: this.folder.path, lines, extra: this.extra };
    try {
      // Where the store failed, this thread tries too, so that the caller gets the StoreError itself.
      return (await pool.run(task)) ?? (await analysePages(this.folder, lines, this.extra));
    } catch (error) {
      if (codeOf(error) !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
      if (lines.length === 1) return [{ error: messageOf(error) }];
      // One at a time, so that only the page that is too large fails.
      const analyses: PageAnalysis[] = [];
      for (const line of lines) analyses.push(...(await this.run([line])));
      return analyses;
    }
  }
}
