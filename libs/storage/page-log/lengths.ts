// A log's end cannot tell a power cut's junk from damage. The lengths that a finished crawl notes can.
import type { CrawlFolder } from '../folder/index.ts';
import type { Compaction } from './compacted.ts';
import { readLogBackwards } from './read.ts';
import { readLogState } from './state.ts';

const FILE = 'log-lengths.txt';

/** Call it when no lease is out. An object in a store is never torn, and needs no length. */
export async function noteCommittedLengths(folder: CrawlFolder): Promise<void> {
  if (folder.store) return;
  const { voidLeases } = await readLogState(folder);
  // A length never falls, so that a resume does not hide damage.
  const lengths = await readCommittedLengths(folder);
  for (const { file, size } of await folder.list('log')) {
    for await (const { line, end } of readLogBackwards(folder, { file, start: 0, end: size })) {
      if (voidLeases.has(line.lease)) continue;
      lengths.set(file, Math.max(end, lengths.get(file) ?? 0));
      break;
    }
  }
  await writeLengths(folder, lengths);
}

const writeLengths = (folder: CrawlFolder, lengths: Iterable<[string, number]>): Promise<void> =>
  folder.put(FILE, [...lengths].map(([file, length]) => `${file} ${length}\n`).join(''));

/** A compaction vouches for the lines that it has absorbed, so their logs may go. */
export async function forgetAbsorbedLengths(folder: CrawlFolder, { absorbed }: Compaction): Promise<void> {
  const lengths = [...(await readCommittedLengths(folder))];
  const needed = lengths.filter(([file, length]) => length > (absorbed[file] ?? 0));
  if (needed.length < lengths.length) await writeLengths(folder, needed);
}

/** For each log, a length that it is known to have had in committed lines. */
export async function readCommittedLengths(folder: CrawlFolder): Promise<Map<string, number>> {
  const rows = ((await folder.text(FILE)) ?? '').matchAll(/^(log\/.+) (\d+)$/gm);
  return new Map([...rows].map(([, file = '', length]) => [file, Number(length)]));
}
