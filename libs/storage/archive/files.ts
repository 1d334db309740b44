import type { CrawlFolder, StoredFile } from '../folder/index.ts';
import { COMPACTED_DIRECTORY } from '../page-log/compacted.ts';

/** The WARC files and the logs, as they lie in the folder or the store. */
export async function archiveFilesOf(folder: CrawlFolder): Promise<StoredFile[]> {
  const directories = ['warc', 'log', COMPACTED_DIRECTORY];
  return (await Promise.all(directories.map((directory) => folder.list(directory)))).flat();
}
