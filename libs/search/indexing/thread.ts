// A worker thread: it answers each list of log lines with their analyses.
import { basename, dirname } from 'node:path';
import { parentPort, workerData } from 'node:worker_threads';
import type { LogLine } from '../../storage/index.ts';
import { CrawlFolder } from '../../storage/index.ts';
import { analysePages } from './analyse.ts';

const folder = await CrawlFolder.find(dirname(workerData), basename(workerData));
if (!folder) throw new Error(`${workerData} is gone`);
parentPort?.on('message', async (lines: LogLine[]) => parentPort?.postMessage(await analysePages(folder, lines)));
