// A log's end cannot tell a power cut's junk from damage. The lengths that a finished crawl notes can.
import type { CrawlFolder } from '../folder/index.ts';
import { listLogs, readLogBackwards } from './read.ts';
import { readVoidLeases } from './void-lists.ts';

const FILE = 'log-lengths.txt';

/** Call it when no lease is out. An object in a store is never torn, and needs no length. */
export async function noteCommittedLengths(folder: CrawlFolder): Promise<void> {
  if (folder.store) return;
  const voidLeases = await readVoidLeases(folder);
  // A length never falls, so that a resume does not hide damage.
  const lengths = await readCommittedLengths(folder);
  for (const { file, size } of await listLogs(folder)) {
    for await (const { line, end } of readLogBackwards(folder, { file, start: 0, end: size })) {
      if (voidLeases.has(line.lease)) continue;
      lengths.set(file, Math.max(end, lengths.get(file) ?? 0));
      break;
    }
  }
  await folder.put(FILE, [...lengths].map(([file, length]) => `${file} ${length}\n`).join(''));
}

/** For each log, a length that it is known to have had in committed lines. */
export async function readCommittedLengths(folder: CrawlFolder): Promise<Map<string, number>> {
  const rows = ((await folder.text(FILE)) ?? '').matchAll(/^(log\/.+) (\d+)$/gm);
  return new Map([...rows].map(([, file = '', length]) => [file, Number(length)]));
}
