// Brings what waits in line with today's --exclude, --max-depth, --prefer and --defer. It needs no worker.
import { type Settings, SOFTWARE, settingsOf } from '../../config/index.ts';
import { newProcessId, Waiting } from '../../frontier/index.ts';
import { captureOfDropped } from '../../pipeline/index.ts';
import { bandRule, dropRule } from '../../scope/index.ts';
import { ArchiveWriter, type CrawlFolder } from '../../storage/index.ts';
import type { CrawlHandle } from '../crawl.ts';
import { type FeedRequest, siftFeedOf } from './names.ts';

/** A URL is logged before it leaves the queue, so a kill between the two costs only a repeated line. */
export async function siftWaiting(
  { partitions, inspection }: CrawlHandle,
  folder: CrawlFolder,
  { settings, signal }: FeedRequest,
): Promise<void> {
  const id = newProcessId();
  const writer = new ArchiveWriter(folder, { writer: id, compress: settings.compress === 'gzip', software: SOFTWARE });
  const feed = siftFeedOf(settings);
  const refusalOf = dropRule(settings);
  const currentSettings = async (): Promise<Settings> => settingsOf((await inspection.snapshot()).options);
  try {
    for (const scripts of partitions.all) {
      const stamp = { lease: `${id}.0`, leasedAt: await scripts.microseconds() };
      await new Waiting(scripts, folder).sift({
        // Its worker logs a revisit that is refused, and in a way that keeps the page's version.
        refusalOf: (entry) => (entry.revisit ? undefined : refusalOf(entry)),
        bandOf: bandRule(settings),
        log: async (dropped) => void (await writer.write(dropped.map(captureOfDropped), stamp)),
        holds: async () => !signal?.aborted && siftFeedOf(await currentSettings()) === feed,
      });
    }
  } finally {
    await writer.close();
  }
}
