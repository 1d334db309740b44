import { type CrawlFolder, type LogLine, noteDamage } from '../../storage/index.ts';
import { analysePages, type ExtraPart, type PageAnalysis } from './analyse.ts';
import { AnalysisPool, canUseThreads } from './threads.ts';

/** About 400 pages: fewer are done before threads have started and warmed up. */
const THREADS_FROM_BYTES = 250_000;

/** Reads a crawl's pages for an index: in this thread, and in others once there is enough to do. */
export class Analyser {
  private readonly folder: CrawlFolder;
  private readonly extra: ExtraPart;
  private readonly pool: AnalysisPool | undefined;
  private usesThreads = false;

  constructor(folder: CrawlFolder, threads: number, extra: ExtraPart) {
    this.folder = folder;
    this.extra = extra;
    this.pool = threads > 1 && canUseThreads ? new AnalysisPool(folder, threads, extra) : undefined;
  }

  /** Says how much of the page logs is waiting. */
  expect(logBytes: number): void {
    this.usesThreads ||= logBytes >= THREADS_FROM_BYTES;
  }

  /** An analysis for each line, in order. The list may end early once `isStopped`. Damage is noted on the folder. */
  async analyse(lines: readonly LogLine[], isStopped: () => boolean): Promise<PageAnalysis[]> {
    const pool = this.usesThreads && !isStopped() ? this.pool : undefined;
    const analyses = await (pool?.analyse(lines) ?? analysePages(this.folder, lines, this.extra, isStopped));
    for (const { damage } of analyses) if (damage) noteDamage(this.folder, damage);
    return analyses;
  }

  async close(): Promise<void> {
    await this.pool?.close();
  }
}
