import type { CrawlFolder } from './folder.ts';

const FILE = 'ended.json';

/** How the crawl ended, for readers that have no Redis. Null while it is open. */
export const endingOf = async (folder: CrawlFolder): Promise<string | null> =>
  JSON.parse((await folder.text(FILE)) ?? '{}').endedBy ?? null;

export async function noteEnding(folder: CrawlFolder, endedBy: string | null): Promise<void> {
  if (endedBy !== (await endingOf(folder))) await folder.put(FILE, `${JSON.stringify({ endedBy })}\n`);
}
