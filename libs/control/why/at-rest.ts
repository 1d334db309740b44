// A large crawl's private Redis takes seconds to start. A note of how it was left lets `why` do without it.
import { type CrawlOptions, storedOptions } from '../../config/index.ts';
import { type CrawlFolder, endingOf, isWritable } from '../../storage/index.ts';
import { PRIVATE_DIRECTORY } from '../private-directory.ts';

const FILE = `${PRIVATE_DIRECTORY}/at-rest.json`;

/** A crawl that nothing runs, and that has no lease out. */
export interface AtRest {
  /** No URL waits. */
  readonly isComplete: boolean;
  /** Those of crawl.yaml, which takes several times as long to read as a URL takes to find. Older notes have none. */
  readonly options?: CrawlOptions | undefined;
}

/** Whatever changes Redis adds to these files, so the note holds for as long as they are the same. */
async function appendOnlySizes(folder: CrawlFolder): Promise<string> {
  const files = [
    ...(await folder.list(`${PRIVATE_DIRECTORY}/appendonlydir`)),
    ...(await folder.list(PRIVATE_DIRECTORY)),
  ];
  const logs = files.filter(({ file }) => file.endsWith('.aof'));
  return logs.map(({ file, size }) => `${file} ${size}`).join('\n');
}

/** Call it once the private Redis has ended, if the crawl has one. */
export async function noteAtRest(folder: CrawlFolder, { isComplete }: AtRest): Promise<void> {
  const sizes = await appendOnlySizes(folder);
  if (!sizes) return;
  await folder.put(FILE, `${JSON.stringify({ isComplete, sizes, options: await storedOptions(folder) })}\n`);
}

async function readNote(folder: CrawlFolder): Promise<(AtRest & { readonly sizes: string }) | undefined> {
  try {
    return JSON.parse((await folder.text(FILE)) ?? '');
  } catch {
    return undefined;
  }
}

/** Undefined where only Redis can tell. In a read-only folder none can be started, so the folder's word must do. */
export async function atRestOf(folder: CrawlFolder): Promise<AtRest | undefined> {
  const note = await readNote(folder);
  if (note && note.sizes === (await appendOnlySizes(folder))) return note;
  if (isWritable(folder.path) || !(await folder.has(PRIVATE_DIRECTORY))) return undefined;
  const { livePrivateUrl } = await import('../private-redis.ts');
  if (await livePrivateUrl(folder)) return undefined;
  return { isComplete: !note && (await endingOf(folder)) === 'complete' };
}
