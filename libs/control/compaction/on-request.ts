// The compactions that a user asks for, which wait for their turn and free what they can at once.
import { sleep, UserError } from '../../base/index.ts';
import { type Settings, settingsOf } from '../../config/index.ts';
import { engineOf, type SearchEngine } from '../../search/engine/index.ts';
import { type CompactionReport, removeRetired } from '../../storage/compaction/index.ts';
import { archiveFilesOf, type CrawlFolder, listLogs, neededBaselinesOf, noteDetached } from '../../storage/index.ts';
import type { CrawlHandle } from '../crawl.ts';
import { type CompactionChoice, compactLogs, retentionOf } from './run.ts';

const RETRY_MS = 500;

export interface CompactionSummary extends CompactionReport {
  /** Of the WARC files and the logs. */
  readonly bytesBefore: number;
  /** Null while the crawl runs: its coordinator then removes the replaced files, once readers have moved on. */
  readonly bytesAfter: number | null;
}

const sizeOf = async (folder: CrawlFolder): Promise<number> =>
  (await archiveFilesOf(folder.reopen())).reduce((sum, { size }) => sum + size, 0);

async function isAtWork({ inspection, processes }: CrawlHandle): Promise<boolean> {
  const { state } = await inspection.snapshot();
  const hasTurns = (await inspection.unsettledLeases()).length > 0;
  return hasTurns || ((state === 'running' || state === 'paused') && (await processes.alive()).length > 0);
}

/** The crawl's index, if it has one that lacks nothing. An OpenSearch that is away holds up no compaction. */
async function wholeIndexOf(folder: CrawlFolder): Promise<SearchEngine | undefined> {
  try {
    const engine = await engineOf(folder, undefined);
    return (await engine.lag()) === 0 ? engine : undefined;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** It only notes the lines' new places, and would otherwise seem to lack them all. */
async function catchUp(engine: SearchEngine): Promise<void> {
  const indexer = await engine.openIndexer({ threads: 1 });
  await indexer.catchUp().finally(() => indexer.close());
}

async function compactInTurn(
  crawl: CrawlHandle,
  folder: CrawlFolder,
  choice: CompactionChoice,
): Promise<CompactionSummary> {
  const bytesBefore = await sizeOf(folder);
  const index = bytesBefore > 0 ? await wholeIndexOf(folder) : undefined;
  let report = await compactLogs(crawl, folder, choice);
  for (; !report; report = await compactLogs(crawl, folder, choice)) await sleep(RETRY_MS);
  if (await isAtWork(crawl)) return { ...report, bytesBefore, bytesAfter: null };
  await removeRetired(folder);
  if (index) await catchUp(index);
  return { ...report, bytesBefore, bytesAfter: await sizeOf(folder) };
}

/** A limit that is not `given` is the crawl's own. */
export async function compactNow(
  crawl: CrawlHandle,
  folder: CrawlFolder,
  given: Partial<Pick<Settings, 'keepVersions' | 'keepFor'>> & { readonly acceptLoss?: boolean },
): Promise<CompactionSummary> {
  const stored = settingsOf((await crawl.inspection.snapshot()).options);
  const { keepVersions = stored.keepVersions, keepFor = stored.keepFor, acceptLoss = false } = given;
  const retention = retentionOf({ keepVersions, keepFor });
  return compactInTurn(crawl, folder, { retention, isThorough: true, acceptsDamage: acceptLoss });
}

/** Copies in all that the crawl needs of its baselines. Undefined if it needs none. */
export async function detachCrawl(
  crawl: CrawlHandle,
  folder: CrawlFolder,
): Promise<(CompactionSummary & { readonly baselines: readonly string[] }) | undefined> {
  const baselines = await neededBaselinesOf(folder);
  if (baselines.length === 0) return undefined;
  const refusal = new UserError(`${crawl.name} is running, and may come to need more of its baselines. Stop it first.`);
  if (await isAtWork(crawl)) throw refusal;
  const summary = await compactInTurn(crawl, folder, { detaches: true });
  if (summary.bytesAfter === null || (await hasUncompactedLines(folder))) throw refusal;
  await noteDetached(folder);
  return { ...summary, baselines };
}

/** The crawl was set going while it was being detached. */
const hasUncompactedLines = async (folder: CrawlFolder): Promise<boolean> =>
  (await listLogs(folder)).some(({ file }) => file.startsWith('log/'));
