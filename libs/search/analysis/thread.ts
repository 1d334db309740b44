// What each thread of the AnalysisPool runs.
import { basename, dirname } from 'node:path';
import { CrawlFolder, type LogLine, StoreError } from '../../storage/index.ts';
import { analysePages, type ExtraPart, type PageAnalysis } from './analyse.ts';

export interface AnalysisTask {
  readonly folderPath: string;
  readonly lines: readonly LogLine[];
  readonly extra: ExtraPart;
}

/** A pool serves one crawl, so its folder is opened once. */
let folder: CrawlFolder | undefined;

/** Undefined when the store failed. An error would lose its class on the way out of the thread. */
export default async function analyseTask({
  folderPath,
  lines,
  extra,
}: AnalysisTask): Promise<PageAnalysis[] | undefined> {
  try {
    folder ??= await CrawlFolder.find(dirname(folderPath), basename(folderPath));
    if (!folder) throw new Error(`${folderPath} is gone`);
    return await analysePages(folder, lines, extra);
  } catch (error) {
    if (error instanceof StoreError) return undefined;
    throw error;
  }
}
