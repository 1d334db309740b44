import { type Settings, SOFTWARE, settingsOf } from '../../config/index.ts';
import { RECRAWL_FILE, Versions } from '../../recrawl/index.ts';
import {
  type CompactionReport,
  type CompactionRequest,
  compact,
  limitsVersions,
  type Retention,
} from '../../storage/compaction/index.ts';
import type { CrawlFolder } from '../../storage/index.ts';
import type { CrawlHandle } from '../crawl.ts';
import { readProgress } from '../webhook/state.ts';

export const retentionOf = ({ keepVersions, keepFor }: Pick<Settings, 'keepVersions' | 'keepFor'>): Retention => ({
  versions: keepVersions ?? undefined,
  ms: keepFor ?? undefined,
});

export interface CompactionChoice
  extends Pick<CompactionRequest, 'detaches' | 'isThorough' | 'acceptsDamage' | 'signal'> {
  readonly retention?: Retention;
}

/** Of the changes that wait for the webhook, this many are asked when they were found. The rest came later. */
const OLDEST_UNSENT = 1000;

/** Brings the list of changes up to the logs. Gives the time of the oldest that the webhook has yet to deliver. */
async function followChanges({ inspection }: CrawlHandle, folder: CrawlFolder, signal?: AbortSignal): Promise<number> {
  const { recrawl, webhook } = settingsOf((await inspection.snapshot()).options);
  if (recrawl === 'off' && !(await folder.has(RECRAWL_FILE))) return Infinity;
  const versions = new Versions(folder);
  try {
    await versions.catchUp(() => inspection.unsettledLeases(), signal);
    if (!webhook) return Infinity;
    const { cursor, unsent } = await readProgress(folder);
    const after = Math.min(cursor, ...unsent.map((each) => each - 1));
    const waiting = versions.changes({ after, limit: OLDEST_UNSENT });
    return Math.min(...waiting.map(({ after }) => Math.floor(after.leasedAt / 1000)));
  } finally {
    versions.close();
  }
}

/** Undefined if another process is compacting. The files that it has replaced are left to `removeRetired`. */
export async function compactLogs(
  crawl: CrawlHandle,
  folder: CrawlFolder,
  { retention = {}, ...choice }: CompactionChoice,
): Promise<CompactionReport | undefined> {
  async function askRetention(): Promise<Retention> {
    // A change gets its cursor before its version can go.
    return { ...retention, keepFrom: await followChanges(crawl, folder, choice.signal) };
  }
  const report = await compact(folder, {
    ...choice,
    software: SOFTWARE,
    askUnsettled: () => crawl.inspection.unsettledLeases(),
    askWriters: async () => (await crawl.processes.alive()).map(({ id }) => id),
    ...(limitsVersions(retention) && { askRetention }),
  });
  // Its copies of the lines point to records that may have moved.
  await followChanges(crawl, folder, choice.signal);
  return report;
}
