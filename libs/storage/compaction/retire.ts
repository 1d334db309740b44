// Removes what the last compaction has made needless. It can be cut off and repeated at any point.
import { stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { dependantsOf } from '../baseline/index.ts';
import type { CrawlFolder } from '../folder/index.ts';
import { type Compaction, generationOf, listCompacted, manifestFileOf } from '../page-log/compacted.ts';
import { forgetAbsorbedLengths } from '../page-log/lengths.ts';
import { logOf } from '../store/index.ts';

/** The retired logs that a writer has added to after all. */
async function grownLogs(folder: CrawlFolder, { retiredLogs }: Compaction): Promise<Set<string>> {
  const grown = new Set<string>();
  for (const [file, size] of folder.store ? [] : Object.entries(retiredLogs)) {
    const found = await stat(folder.pathOf(file)).catch(() => undefined);
    if (found && found.size > size) grown.add(file);
  }
  return grown;
}

/** The files of earlier compactions, and of those that were cut off. A later one may be under way. */
async function leftovers(folder: CrawlFolder, compaction: Compaction, compacted: readonly string[]): Promise<string[]> {
  const { generation, latest, history, moves, packs, retired } = compaction;
  const used = [latest, ...history, ...moves].map((each) => each?.file);
  const spared = new Set([manifestFileOf(generation), ...used, ...Object.keys(packs), ...retired]);
  const warcs = Object.keys(packs).length > 0 ? await folder.list('warc') : [];
  return [...compacted, ...warcs.map(({ file }) => file)].filter(
    (file) => (generationOf(file) ?? Infinity) <= generation && !spared.has(file),
  );
}

export async function removeRetired(folder: CrawlFolder): Promise<void> {
  const { compaction, files } = await listCompacted(folder);
  if (compaction.generation === 0) return;
  const compacted = files.map(({ file }) => file);
  const needless = [...compaction.retired, ...(await leftovers(folder, compaction, compacted))];
  const isWarc = (file: string): boolean => file.startsWith('warc/');
  // A crawl that has begun to build on this one may point anywhere in it.
  const keepsWarcs = needless.some(isWarc) && (await dependantsOf(dirname(folder.path), folder)).length > 0;
  await forgetAbsorbedLengths(folder, compaction);
  const grown = await grownLogs(folder, compaction);
  const removable = [...Object.keys(compaction.retiredLogs), ...needless];
  await folder.removeFiles(removable.filter((file) => !grown.has(logOf(file)) && !(keepsWarcs && isWarc(file))));
}
