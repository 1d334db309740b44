import { dirname } from 'node:path';
import { UserError } from '../../base/index.ts';
import { RECRAWL_FILE, type Versions } from '../../recrawl/index.ts';
import { type CrawlFolder, endingOf } from '../../storage/index.ts';
import { PRIVATE_DIRECTORY } from '../private-directory.ts';

async function catchUpByRedis(versions: Versions, folder: CrawlFolder, redis: string): Promise<void> {
  const { withCrawl } = await import('../locate.ts');
  await withCrawl({ data: dirname(folder.path), redis }, folder.name, ({ crawl }) =>
    versions.catchUp(() => crawl.inspection.unsettledLeases()),
  );
}

/**
 * A coordinator keeps the list of changes in its own folder. This brings it up to date where there is none: after a
 * kill, or on another machine of a crawl with a store. Only Redis knows which lines of a running crawl are committed.
 */
export async function catchUpVersions(
  versions: Versions,
  folder: CrawlFolder,
  redis: string | undefined,
): Promise<void> {
  const hasList = await folder.has(RECRAWL_FILE);
  if (await endingOf(folder)) {
    if (folder.store || !hasList) await versions.catchUp(async () => []);
  } else if (redis && !(await folder.has(PRIVATE_DIRECTORY))) {
    // A list that is here stays readable while Redis is away.
    await catchUpByRedis(versions, folder, redis).catch((error: unknown) => {
      if (!(hasList && error instanceof UserError)) throw error;
    });
  } else if (folder.store && !hasList && !(await folder.has(PRIVATE_DIRECTORY))) {
    throw new UserError(
      `The changes of ${folder.name} are listed on its coordinator's machine. Give --redis URL to list them here.`,
    );
  }
}
