import type { Settings } from '../../config/index.ts';
import { type TrappedUrl, TrapStore } from '../../frontier/index.ts';
import { entryOf } from '../../model/index.ts';
import { compilePatterns } from '../../scope/index.ts';
import { type CrawlFolder, LogView } from '../../storage/index.ts';
import type { CrawlHandle } from '../crawl.ts';
import { batched } from './batch.ts';

async function* overruledUrls(crawl: CrawlHandle, folder: CrawlFolder, settings: Settings): AsyncGenerator<TrappedUrl> {
  const firstOverruling = compilePatterns(settings.notTrap);
  // A turn that is still out may yet be void, and its URLs then wait in the queue.
  const unsettled = new Set(await crawl.inspection.unsettledLeases());
  const view = await LogView.of(folder);
  for await (const { lines } of view.read({ kinds: ['page'], containing: '"reason":"trap"' })) {
    for (const { line } of lines) {
      const group = line.link?.trapGroup;
      const isOverruled = settings.traps === 'off' || firstOverruling(line.url) !== undefined;
      if (group !== undefined && isOverruled && !unsettled.has(line.lease)) yield { entry: entryOf(line), group };
    }
  }
}

/** Queues what was skipped as a trap, where --not-trap or --traps off now says otherwise. */
export async function queueOverruled(crawl: CrawlHandle, folder: CrawlFolder, settings: Settings): Promise<void> {
  if (settings.traps === 'auto' && settings.notTrap.length === 0) return;
  const store = new TrapStore(crawl.partitions);
  for await (const urls of batched(overruledUrls(crawl, folder, settings))) await store.overrule(urls);
}
