// A link that was logged as refused may be queued all the same, and only Redis knows. This list tells the folder's readers.
import { KeyTable } from '../../base/tables/index.ts';
import type { CrawlFolder } from '../folder/index.ts';
import type { LogLine } from './line.ts';

const DIRECTORY = 'waiting';

/** Replaces the list with these fingerprints. `at` is Redis's clock in microseconds, and is its first line. */
export function writeWaitingList(
  folder: CrawlFolder,
  at: number,
  keys: AsyncIterable<readonly string[]>,
): Promise<void> {
  async function* text(): AsyncGenerator<string> {
    yield `${at}\n`;
    for await (const batch of keys) yield batch.map((key) => `${key}\n`).join('');
  }
  return folder.putAs(text(), async () => `${DIRECTORY}/keys.txt`);
}

/** Gives a test for the skips whose URL was later seen to wait. */
export async function readWaitingList(folder: CrawlFolder): Promise<(line: LogLine) => boolean> {
  const keys = new KeyTable();
  let at: number | undefined;
  for (const { file, size } of await folder.list(DIRECTORY)) {
    for await (const lines of folder.lines(file, 0, size)) {
      for (const { text } of lines) {
        if (at === undefined) at = Number(text);
        else if (/^-?\d+$/.test(text)) keys.set(BigInt(text), 1n);
      }
    }
  }
  return ({ outcome, key, leasedAt }) =>
    outcome === 'skipped' && leasedAt <= (at ?? 0) && keys.get(BigInt(key)) !== undefined;
}
