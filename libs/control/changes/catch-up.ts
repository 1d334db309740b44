import { dirname } from 'node:path';
import { UserError } from '../../base/index.ts';
import { RECRAWL_FILE, type Versions } from '../../recrawl/index.ts';
import { type CrawlFolder, endingOf } from '../../storage/index.ts';
import { PRIVATE_DIRECTORY } from '../private-redis.ts';

/**
 * A coordinator keeps the list of changes in its own folder. This brings it up to date where there is none: after a
 * kill, or on another machine of a crawl with a store. If that cannot be done, the list stands as it is.
 */
export async function catchUpVersions(
  versions: Versions,
  folder: CrawlFolder,
  redis: string | undefined,
): Promise<void> {
  try {
    if (redis && !(await folder.has(PRIVATE_DIRECTORY))) {
      const { withCrawl } = await import('../locate.ts');
      await withCrawl({ data: dirname(folder.path), redis }, folder.name, ({ crawl }) =>
        versions.catchUp(() => crawl.inspection.unsettledLeases()),
      );
    } else if (!(await folder.has(RECRAWL_FILE)) && (await endingOf(folder))) await versions.catchUp(async () => []);
  } catch (error) {
    if (!(error instanceof UserError && (await folder.has(RECRAWL_FILE)))) throw error;
  }
}
